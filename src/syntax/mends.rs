//! Guesses, by the indentation, where a text that is being typed lacks a brace or the end of a statement.
//!
//! Without these, one missing `}` would put the rest of the file in its block, and `let x =` would take the next line.

use std::collections::{BTreeSet, VecDeque};

use super::token::{Token, Token::*, has_label_colon, tokens};
use super::unclosed;
use crate::diagnostic::{Diagnostic, Source, Span};

/// Places are offsets.
#[derive(Default)]
pub struct Mends {
    /// The newlines that end a statement, although it is unfinished.
    pub ends: BTreeSet<u32>,
    /// The newlines that do not, although its brackets are never closed.
    pub joins: BTreeSet<u32>,
    /// The newlines that stand for a `{`.
    pub opens: BTreeSet<u32>,
    /// The ends of the tokens that a `}` should follow, in order.
    pub closes: VecDeque<u32>,
    /// The error for each of those.
    pub unclosed: Vec<Diagnostic>,
    /// Each `}` that is one too many.
    pub strays: BTreeSet<u32>,
}

/// A line that has code.
struct Line {
    indent: usize,
    /// That of the line on which its statement began.
    statement_indent: usize,
    first: Token,
    last: Token,
    /// From its first token to its last.
    span: Span,
    /// The offset of the newline that ends it, unless the text ends first.
    newline: Option<u32>,
    /// Whether it starts inside brackets of the same statement.
    is_bracketed: bool,
    /// Whether its first word can only start a statement.
    has_keyword: bool,
    /// Each `{` and `}`, with its offset.
    braces: Vec<(Token, u32)>,
}

/// The columns before the code of the line that starts `text`.
pub fn indentation(text: &str) -> usize {
    let blanks = text.trim_start_matches('\u{feff}').chars().take_while(|&c| c.is_whitespace() && c != '\n');
    blanks.map(|blank| if blank == '\t' { 4 } else { 1 }).sum()
}

/// The lines that have code. A bracket that is still open is forgotten at a line that looks like a new statement.
fn lines(source: &Source) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    let (mut line_start, mut brackets) = (Some(0), 0usize);
    for (token, range) in tokens(&source.text).filter(|(token, _)| *token != Comment) {
        let span = source.span(range.clone());
        if token == Newline {
            line_start = Some(range.end);
            lines.last_mut().map(|line| line.newline.get_or_insert(span.start));
            continue;
        }
        if let Some(start) = line_start.take() {
            let indent = indentation(&source.text[start..]);
            let is_awaited = lines.last().is_some_and(|above| above.last.continues_line() || above.last == OpenParen);
            let has_keyword = match token {
                Type(_) | Ref | Reinterpret => false,
                Let => !is_awaited,
                _ => token.is_reserved() || matches!(token, Produce | Consume),
            };
            let is_deeper = lines.last().is_some_and(|above| indent > above.statement_indent);
            if has_keyword || !is_deeper && !matches!(token, CloseParen | CloseBracket) {
                brackets = 0;
            }
            let unfinished = lines.last().filter(|_| brackets > 0 || is_awaited && !has_keyword);
            let is_label = token.is_word(source.slice(span)) && has_label_colon(&source.text[range.end..]);
            lines.push(Line {
                indent,
                statement_indent: unfinished.map_or(indent, |above| above.statement_indent.min(indent)),
                first: if is_label { Label } else { token },
                last: token,
                span,
                newline: None,
                is_bracketed: brackets > 0,
                has_keyword,
                braces: vec![],
            });
        }
        let Some(line) = lines.last_mut() else { continue };
        (line.last, line.span.end) = (token, span.end);
        match token {
            OpenParen | OpenBracket => brackets += 1,
            CloseParen | CloseBracket => brackets = brackets.saturating_sub(1),
            OpenBrace | CloseBrace => {
                brackets = 0;
                line.braces.push((token, span.start));
            }
            _ => {}
        }
    }
    lines
}

impl Mends {
    /// `skipped` is the text of the statements that did not parse. Braces that pair up are left as they are.
    pub fn of(source: &Source, skipped: &[Span]) -> Mends {
        let (lines, mut mends) = (lines(source), Mends::default());
        for &span in skipped {
            mends.cut(&lines, span);
        }
        mends.joins = lines.windows(2).filter(|pair| pair[1].is_bracketed).filter_map(|pair| pair[0].newline).collect();
        let count = |brace: Token| lines.iter().flat_map(|line| &line.braces).filter(|it| it.0 == brace).count();
        let (openers, closers) = (count(OpenBrace), count(CloseBrace));
        if openers > closers {
            mends.close_blocks(&lines, openers - closers);
        } else if closers > openers {
            mends.open_blocks(&lines, closers - openers);
        }
        mends
    }

    pub fn is_empty(&self) -> bool {
        [&self.ends, &self.joins, &self.opens, &self.strays].iter().all(|set| set.is_empty()) && self.closes.is_empty()
    }

    /// Ends a broken statement before each of its lines that looks like the start of another.
    fn cut(&mut self, lines: &[Line], statement: Span) {
        let first = lines.partition_point(|line| line.span.end <= statement.start);
        for pair in lines[first..].windows(2).take_while(|pair| pair[0].span.start < statement.end) {
            let [above, line] = pair else { continue };
            if line.has_keyword || line.indent <= lines[first].indent {
                self.ends.extend(above.newline);
            }
        }
    }

    /// Closes a suspect block where the code goes back to the indentation of its header.
    fn close_blocks(&mut self, lines: &[Line], mut missing: usize) {
        struct Open {
            brace: u32,
            indent: usize,
            is_suspect: bool,
            /// In code with no indentation at all, only a `func` shows that a block has ended.
            is_indented: bool,
        }
        let (suspects, mut open, mut above) = (suspects(lines), Vec::<Open>::new(), &lines[0]);
        for line in lines {
            let has_ended = |block: &mut Open| match line.first {
                Label | OpenBrace | CloseParen | CloseBracket | Arrow => false,
                CloseBrace => block.is_suspect && line.indent < block.indent,
                first => block.is_suspect && line.indent <= block.indent && (block.is_indented || first == Func),
            };
            while missing > 0
                && let Some(block) = open.pop_if(has_ended)
            {
                let end = above.newline.unwrap_or(above.span.end);
                let error = unclosed::block_by_indentation(Span::new(block.brace, block.brace + 1));
                self.unclosed.push(error.fix(Span::new(end, end), format!("\n{}}}", " ".repeat(block.indent))));
                self.closes.push_back(above.span.end);
                missing -= 1;
            }
            if let Some(block) = open.last_mut() {
                block.is_indented |= line.indent > 0;
            }
            for &(brace, at) in &line.braces {
                let indent = line.statement_indent;
                match brace {
                    OpenBrace => open.push(Open {
                        brace: at,
                        indent,
                        is_suspect: suspects.contains(&at),
                        is_indented: indent > 0,
                    }),
                    _ => _ = open.pop(),
                }
            }
            above = line;
        }
    }

    /// A `}` to the right of its block's header has lost its `{`, if a header stands above it, or else is a stray.
    fn open_blocks(&mut self, lines: &[Line], mut spare: usize) {
        // The number of the line that each open block starts on, and the indentation of its header.
        let mut open: Vec<(usize, usize)> = Vec::new();
        for (number, line) in lines.iter().enumerate() {
            for &(brace, at) in &line.braces {
                if brace == OpenBrace {
                    open.push((number, line.statement_indent));
                } else if open.last().is_some_and(|&(on, indent)| spare == 0 || on == number || line.indent <= indent) {
                    open.pop();
                } else if spare > 0 {
                    spare -= 1;
                    let inside = &lines[open.last().map_or(0, |block| (block.0 + 1).min(number))..number];
                    match braceless_header(inside, line.indent) {
                        Some(newline) if at == line.span.start && !self.opens.contains(&newline) => {
                            self.opens.insert(newline)
                        }
                        _ => self.strays.insert(at),
                    };
                }
            }
        }
    }
}

/// Each `{` that has no `}`, or whose `}` stands to the left of its header, and so is likely another's.
fn suspects(lines: &[Line]) -> BTreeSet<u32> {
    let (mut open, mut suspects) = (Vec::new(), BTreeSet::new());
    for line in lines {
        for &(brace, at) in &line.braces {
            if brace == OpenBrace {
                open.push((at, line.statement_indent));
            } else if let Some((opener, indent)) = open.pop()
                && line.indent < indent
            {
                suspects.insert(opener);
            }
        }
    }
    suspects.extend(open.iter().map(|opener| opener.0));
    suspects
}

/// The newline after the last statement with this indentation, if that should have a block and has none.
fn braceless_header(lines: &[Line], indent: usize) -> Option<u32> {
    let is_level = |line: &Line| line.indent <= indent && !matches!(line.first, Label | CloseParen);
    let at = lines.iter().rposition(is_level).filter(|&at| lines[at].indent == indent)?;
    // The header's own lines are those up to a `)` that starts one, or else those that are further in than its body.
    let (header, below) = (&lines[at], &lines[at + 1..]);
    let body_indent = below.iter().filter(|line| line.first != Label).map(|line| line.indent).min().unwrap_or(indent);
    let bracketed = || below.iter().take_while(|line| line.is_bracketed);
    let closer = bracketed().find(|line| line.first == CloseParen && line.indent == indent);
    let last = closer.or(bracketed().take_while(|line| line.indent > body_indent).last()).unwrap_or(header);
    let takes_block =
        matches!(header.first, Func | Loop(_) | While | If | Else | CloseBrace | Produce | Consume | Attr);
    last.newline.filter(|_| takes_block && !matches!(last.last, OpenBrace | CloseBrace))
}
