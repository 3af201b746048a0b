"""Statements, basic blocks and functions are objects: you may change them in place, and each is equal only to itself.

So a set of statements tells apart two that are written alike. To use one in two places, take a `copy.deepcopy`.
"""

from dataclasses import dataclass, field

from .expressions import Expr, Name
from .node import Node


@dataclass(eq=False, slots=True)
class Stmt(Node):
    #: The comment at the end of its line, with its `//`.
    comment: str | None = field(default=None, kw_only=True, repr=False)
    #: Stands for the place in the source, at which faults and remarks point.
    at: int | None = field(default=None, kw_only=True, repr=False)


@dataclass(eq=False, slots=True)
class Let(Stmt):
    """Names a value, up to the end of its list. It may hide an outer name, which `value` still sees."""

    name: str
    value: Expr
    type: str | None = None
    PARTS = ("value",)


@dataclass(eq=False, slots=True)
class Var(Stmt):
    """Like `Let`, but the name can be assigned."""

    name: str
    value: Expr
    type: str | None = None
    PARTS = ("value",)


@dataclass(eq=False, slots=True)
class Assign(Stmt):
    name: str
    value: Expr
    PARTS = ("value",)


@dataclass(eq=False, slots=True)
class Store(Stmt):
    buffer: str
    indices: list[Expr]
    value: Expr
    predicate: Expr | None = None
    PARTS = ("predicate", "indices", "value")


@dataclass(eq=False, slots=True)
class Allocate(Stmt):
    """`allocate name[element * extents] in memory if condition`"""

    name: str
    element: str
    extents: list[Expr]
    memory: str | None = None
    condition: Expr | None = None
    PARTS = ("extents", "condition")


@dataclass(eq=False, slots=True)
class Free(Stmt):
    buffer: str


@dataclass(eq=False, slots=True)
class For(Stmt):
    """`for (name, min, extent)`. Its `mode`, such as "parallel", is None for a plain loop."""

    name: str
    min: Expr
    extent: Expr
    body: list[Stmt]
    mode: str | None = None
    device: str | None = None
    PARTS = ("min", "extent", "body")


@dataclass(eq=False, slots=True)
class While(Stmt):
    condition: Expr
    body: list[Stmt]
    PARTS = ("condition", "body")


@dataclass(eq=False, slots=True)
class If(Stmt):
    """An `else if` is an `If` that is alone in the `otherwise` of another."""

    condition: Expr
    then: list[Stmt]
    otherwise: list[Stmt] = field(default_factory=list)
    #: Whether it is written `else if`, with no braces around it. That does not change its meaning.
    is_chained: bool = field(default=False, kw_only=True, repr=False)
    PARTS = ("condition", "then", "otherwise")

    def arms(self) -> list["If"]:
        """This `if`, and each `else if` that is written after it."""
        arms = [self]
        while len(rest := arms[-1].otherwise) == 1 and isinstance(rest[0], If) and rest[0].is_chained:
            arms.append(rest[0])
        return arms


@dataclass(eq=False, slots=True)
class Scope(Stmt):
    """`{ body }`"""

    body: list[Stmt]
    PARTS = ("body",)


@dataclass(eq=False, slots=True)
class Produce(Stmt):
    label: str
    body: list[Stmt]
    PARTS = ("body",)


@dataclass(eq=False, slots=True)
class Consume(Stmt):
    label: str
    body: list[Stmt]
    PARTS = ("body",)


@dataclass(eq=False, slots=True)
class Attr(Stmt):
    """An annotation, which needs the variable or buffer `name` to be in scope."""

    name: str
    key: str
    value: Expr
    body: list[Stmt]
    PARTS = ("body",)


@dataclass(eq=False, slots=True)
class Break(Stmt):
    pass


@dataclass(eq=False, slots=True)
class Continue(Stmt):
    pass


@dataclass(eq=False, slots=True)
class Return(Stmt):
    value: Expr | None = None
    PARTS = ("value",)


@dataclass(eq=False, slots=True)
class Assert(Stmt):
    condition: Expr
    message: str
    PARTS = ("condition",)


@dataclass(eq=False, slots=True)
class Print(Stmt):
    args: list[Expr]
    PARTS = ("args",)


@dataclass(eq=False, slots=True)
class Evaluate(Stmt):
    """A `Call` that stands by itself."""

    value: Expr
    PARTS = ("value",)


@dataclass(eq=False, slots=True)
class Comment(Stmt):
    """A line with a comment, or with no text an empty line. `after` is the brace that it stands beside, if any."""

    text: str = ""
    after: str | None = None


@dataclass(eq=False, slots=True)
class Phi(Stmt):
    """`incoming` has a `Name` or a `Const` for the label of each predecessor."""

    name: str
    type: str
    incoming: dict[str, Expr]
    PARTS = ("incoming",)


@dataclass(eq=False, slots=True)
class Goto(Stmt):
    target: str


@dataclass(eq=False, slots=True)
class Branch(Stmt):
    """`if (condition) goto then else goto otherwise`"""

    condition: Expr
    then: str
    otherwise: str
    PARTS = ("condition",)


@dataclass(eq=False, slots=True)
class Release(Stmt):
    """In block form, the end of a buffer's scope."""

    buffer: str


@dataclass(eq=False, slots=True)
class Block(Node):
    """A basic block. Its body starts with any phis, and ends in a `Goto`, a `Branch` or a `Return`."""

    label: str
    body: list[Stmt]
    #: The comments above the label, and the one beside it.
    comments: list[Stmt] = field(default_factory=list, kw_only=True, repr=False)
    comment: str | None = field(default=None, kw_only=True, repr=False)
    at: int | None = field(default=None, kw_only=True, repr=False)
    PARTS = ("body",)

    @property
    def phis(self) -> list[Phi]:
        return [statement for statement in self.body if isinstance(statement, Phi)]

    @property
    def ending(self) -> Stmt:
        return self.body[-1]

    @property
    def successors(self) -> list[str]:
        """The labels that the block may jump to, each once."""
        match self.ending:
            case Goto(target):
                return [target]
            case Branch(_, then, otherwise):
                return [then] if then == otherwise else [then, otherwise]
        return []


@dataclass(eq=False, slots=True)
class Param(Node):
    """A parameter that is a number or a reference."""

    name: str
    type: str
    default: Expr | None = None
    at: int | None = field(default=None, kw_only=True, repr=False)


@dataclass(eq=False, slots=True)
class BufferParam(Node):
    """`name: out element[extents]`"""

    name: str
    element: str
    extents: list[Expr]
    out: bool = False
    at: int | None = field(default=None, kw_only=True, repr=False)


@dataclass(eq=False, slots=True)
class Function(Node):
    """A structured function has a `body`. One in block form has `blocks` instead, of which the first is the entry."""

    name: str
    params: list[Param | BufferParam] = field(default_factory=list)
    body: list[Stmt] = field(default_factory=list)
    returns: str | None = None
    blocks: list[Block] = field(default_factory=list)
    #: Whether it is a `main` that is written as bare statements.
    bare: bool = field(default=False, kw_only=True, repr=False)
    #: The comments above the function, and those after its last block.
    comments: list[Stmt] = field(default_factory=list, kw_only=True, repr=False)
    closing_comments: list[Stmt] = field(default_factory=list, kw_only=True, repr=False)
    at: int | None = field(default=None, kw_only=True, repr=False)
    # A pass must keep the signature, so the walkers leave the parameters alone.
    PARTS = ("body", "blocks")

    @property
    def inputs(self) -> dict[str, str]:
        """The type of each name that the signature declares: the parameters, and the sizes of buffers."""
        types = {}
        for param in self.params:
            if isinstance(param, Param):
                types[param.name] = param.type
            else:
                types[param.name] = f"ref<{param.element}>"
                types.update({size.name: "int32" for size in param.extents if isinstance(size, Name)})
        return types
