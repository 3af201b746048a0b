"""Write compiler passes in Python, and try irlang's own in a notebook. docs/python.md is the manual.

To read the source, start with `expressions` and `statements`, which say what a program is, and then `walkers`.
"""

from . import preflight  # noqa: F401 (it must run first)
from .engine import Error
from .expressions import (
    Binary,
    Broadcast,
    Call,
    Const,
    Convert,
    Expr,
    IfThenElse,
    Intrinsic,
    LetIn,
    Load,
    Name,
    New,
    Ramp,
    Reinterpret,
    Select,
    String,
    Unary,
)
from .node import Node
from .passes import Analysis, Facts, Pass, analysis, function_pass, left_alone, program_pass, remark
from .program import Program, diff, equiv, load, parse
from .results import Counters, Diff, Remarks, Verdict, View
from .running import Run
from .scopes import free_variables, fresh_names, names, reads, substitute
from .statements import (
    Allocate,
    Assert,
    Assign,
    Attr,
    Block,
    Branch,
    Break,
    BufferParam,
    Comment,
    Consume,
    Continue,
    Evaluate,
    For,
    Free,
    Function,
    Goto,
    If,
    Let,
    Param,
    Phi,
    Print,
    Produce,
    Release,
    Return,
    Scope,
    Stmt,
    Store,
    Var,
    While,
)
from .walkers import (
    Tree,
    bodies,
    children,
    contains,
    direct_bodies,
    map_children,
    map_operands,
    operands,
    rewrite,
    walk,
)

__all__ = [
    "Allocate", "Analysis", "Assert", "Assign", "Attr", "Binary", "Block", "Branch", "Break", "Broadcast",
    "BufferParam", "Call", "Comment", "Const", "Consume", "Continue", "Convert", "Counters", "Diff", "Error",
    "Evaluate", "Expr", "Facts", "For", "Free", "Function", "Goto", "If", "IfThenElse", "Intrinsic", "Let", "LetIn",
    "Load", "Name", "New", "Node", "Param", "Pass", "Phi", "Print", "Produce", "Program", "Ramp", "Reinterpret",
    "Release", "Remarks", "Return", "Run", "Scope", "Select", "Stmt", "Store", "String", "Tree", "Unary", "Var",
    "Verdict", "View", "While", "analysis", "bodies", "children", "contains", "diff", "direct_bodies", "equiv",
    "free_variables", "fresh_names", "function_pass", "left_alone", "load", "map_children", "map_operands", "names",
    "operands", "parse", "program_pass", "reads", "remark", "rewrite", "substitute", "walk",
]  # fmt: skip
