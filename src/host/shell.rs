//! Commands as people type them: splitting one into words, and writing a word so that it is read back whole.

/// On Windows a backslash separates folders, and escapes nothing.
pub const BACKSLASH_ESCAPES: bool = !cfg!(windows);

/// The words as a shell would split them, with nothing expanded. `None` if a quote is left open.
pub fn split(text: &str) -> Option<Vec<String>> {
    split_where(BACKSLASH_ESCAPES, text)
}

/// The word as it must be typed.
pub fn shell_word(word: &str) -> String {
    quote_where(BACKSLASH_ESCAPES, word)
}

fn split_where(backslash_escapes: bool, text: &str) -> Option<Vec<String>> {
    if backslash_escapes {
        return shlex::split(text);
    }
    // No command can hold a NUL, so that can stand in for the backslash while the text is split.
    let words = shlex::split(&text.replace('\\', "\0"))?;
    Some(words.iter().map(|word| word.replace('\0', "\\")).collect())
}

fn quote_where(backslash_escapes: bool, word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "=,:._/-".contains(c) || c == '\\' && !backslash_escapes;
    if !word.is_empty() && word.chars().all(is_plain) {
        word.into()
    } else if backslash_escapes {
        shlex::try_quote(word).map_or(String::new(), Into::into)
    } else if word.contains(['$', '`', '"']) {
        // PowerShell would expand these between double quotes.
        format!("'{}'", word.replace('\'', r#"'"'"'"#))
    } else {
        format!("\"{word}\"")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_keeps_the_backslashes_of_a_path() {
        let words = split_where(false, r#"C:\Python\python.exe "C:\My passes\" \\server\new.py 'a b'"#).unwrap();
        assert_eq!(words, [r"C:\Python\python.exe", r"C:\My passes\", r"\\server\new.py", "a b"]);
        assert_eq!(split_where(true, r"a\ b c").unwrap(), ["a b", "c"]);
    }

    #[test]
    fn a_quoted_word_is_read_back_whole() {
        for word in ["", r"C:\a\b.py", r"C:\O'Brien's work\", r#"say "it's" $x"#, "é (1)", "#1"] {
            for backslash_escapes in [false, true] {
                assert_eq!(split_where(backslash_escapes, &quote_where(backslash_escapes, word)).unwrap(), [word]);
            }
        }
    }
}
