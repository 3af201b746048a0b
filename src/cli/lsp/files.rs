//! The texts that the editor has open. An edit only changes the text; it is read when something is asked of it.

use std::cell::OnceCell;
use std::sync::Arc;

use lsp_types::{TextDocumentContentChangeEvent, TextDocumentItem, Uri};

use super::convert;
use crate::halide::Hints;
use crate::ide::{Document, Lines};

/// All that a [`Document`] is made from. Unlike that, it can go to another thread.
#[derive(Clone)]
pub struct Snapshot {
    pub uri: Uri,
    name: &'static str,
    pub text: Arc<String>,
    hints: Hints,
}

impl Snapshot {
    pub fn read(&self) -> Document {
        Document::with_hints(self.name, &self.text, &self.hints)
    }
}

pub struct File {
    pub snapshot: Snapshot,
    pub version: i32,
    /// Whether the editor has the diagnostics of this version.
    pub is_published: bool,
    document: OnceCell<Document>,
}

impl File {
    pub fn open(item: TextDocumentItem, hints: Hints) -> File {
        let name = match (item.uri.path().as_str().rsplit_once('.'), item.language_id.as_str()) {
            (Some((_, "stmt")), _) => "this.stmt",
            (Some((_, "hir")), _) => "this.hir",
            (_, "halide-stmt" | "stmt") => "this.stmt",
            _ => "this file",
        };
        let snapshot = Snapshot { uri: item.uri, name, text: Arc::new(item.text), hints };
        File { snapshot, version: item.version, is_published: false, document: OnceCell::new() }
    }

    pub fn change(&mut self, version: i32, changes: Vec<TextDocumentContentChangeEvent>) {
        (self.version, self.is_published, self.document) = (version, false, OnceCell::new());
        let text = Arc::make_mut(&mut self.snapshot.text);
        for change in changes {
            let Some(range) = change.range else {
                *text = change.text;
                continue;
            };
            let lines = Lines::of(text);
            let [start, end] = [range.start, range.end].map(|end| lines.offset(text, convert::from_position(end)));
            text.replace_range(start.min(end)..start.max(end), &change.text);
        }
    }

    pub fn document(&self) -> &Document {
        self.document.get_or_init(|| self.snapshot.read())
    }

    /// Whether reading it takes long enough to be felt if that is done for each of several keys.
    pub fn is_large(&self) -> bool {
        self.snapshot.text.len() > 20_000
    }
}
