//! A report as one file: its data, the viewer and Graphviz.
//!
//! The files in `bundle/` are built from `web/` by `npm run bundle`, and committed so that the binary needs no Node.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use crate::diagnostic::Diagnostic;
use crate::host::Host;
use crate::report::escape_xml;

/// The page may fetch nothing. Graphviz is WebAssembly, and runs in a worker that is made from the page's own text.
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; \
                      script-src 'unsafe-inline' 'wasm-unsafe-eval'; worker-src blob:";

/// The viewer's style and script, and Graphviz.
type Bundle = [Cow<'static, [u8]>; 3];

#[cfg(not(feature = "web"))]
fn bundle(_: &dyn Host) -> Result<Bundle, Diagnostic> {
    let files: [&[u8]; 3] =
        [include_bytes!("bundle/viewer.css"), include_bytes!("bundle/viewer.js"), include_bytes!("bundle/graphviz.gz")];
    Ok(files.map(Cow::Borrowed))
}

/// The playground's site has these files already, so its engine does not carry them too.
#[cfg(feature = "web")]
fn bundle(host: &dyn Host) -> Result<Bundle, Diagnostic> {
    let read = |name: &str| crate::files::read_bytes(host, name.as_ref(), u64::MAX).map(Option::unwrap_or_default);
    Ok([read("bundle/viewer.css")?, read("bundle/viewer.js")?, read("bundle/graphviz.gz")?].map(Cow::Owned))
}

pub fn page(host: &dyn Host, title: &str, data: &Value) -> Result<String, Diagnostic> {
    let [style, script, graphviz] = bundle(host)?;
    let (style, script) = (String::from_utf8_lossy(&style), String::from_utf8_lossy(&script));
    let (title, graphviz) = (escape_xml(title), BASE64_STANDARD.encode(graphviz));
    // Without a `<`, no text in the data can end its element. In JSON that character occurs only in strings.
    let data = data.to_string().replace('<', "\\u003c");
    Ok(format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<link rel="icon" href="data:,">
<title>{title} · irlang report</title>
<style>{style}</style>
</head>
<body>
<noscript>This page needs JavaScript.</noscript>
<script id="data" type="application/json">{data}</script>
<script id="graphviz" type="text/plain">{graphviz}</script>
<script>{script}</script>
</body>
</html>
"#
    ))
}
