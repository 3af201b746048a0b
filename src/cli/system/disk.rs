//! Writing files so that a failure never leaves half of one, and telling whether two paths name one file.

use std::fs::{self, File};
use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::TempPath;

use crate::diagnostic::{Code, Diagnostic};
use crate::files::failure;

/// Replaces none of the files until the new contents of all are on disk.
pub fn write_all_atomically(files: &[(&Path, &[u8])]) -> Result<(), Diagnostic> {
    let mut staged = files.iter().map(|(path, bytes)| Staged::new(path, bytes)).collect::<Result<Vec<_>, _>>()?;
    // A direct write can still fail, so those go before any file is replaced.
    staged.sort_by_key(|file| file.replacement.is_some());
    staged.into_iter().try_for_each(Staged::commit)
}

/// Writes all the files, in any folders that they need, or none if one would replace anything.
pub fn write_new(files: &[(PathBuf, impl AsRef<[u8]>)]) -> Result<(), Diagnostic> {
    if let Some((path, _)) = files.iter().find(|(path, _)| path.exists()) {
        let error = Diagnostic::error(Code::File, format!("that would replace {}", path.display()));
        return Err(error.help("choose a new folder"));
    }
    for folder in files.iter().filter_map(|(path, _)| path.parent()) {
        create_folder(folder)?;
    }
    write_all_atomically(&Vec::from_iter(files.iter().map(|(path, bytes)| (path.as_path(), bytes.as_ref()))))
}

/// Fails as writing to `path` would, but changes nothing.
pub fn check_writable(path: &Path) -> Result<(), Diagnostic> {
    Staged::new(path, &[]).map(drop)
}

/// Whether the paths lead to one regular file, by any links, or would once it was written. `-` is standard input.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    if one == Path::new("-") {
        return other.is_file()
            && Handle::stdin().is_ok_and(|stdin| Handle::from_path(other).is_ok_and(|file| file == stdin));
    }
    if one.exists() || other.exists() {
        // Telling files apart means opening them, which would wait for ever on a pipe.
        return one.is_file() && other.is_file() && same_file::is_same_file(one, other).unwrap_or(false);
    }
    let place = |path: &Path| {
        let target = Path::new(".").join(follow_links(path));
        Some(directory_of(&target).canonicalize().ok()?.join(target.file_name()?))
    };
    place(one).is_some_and(|own| Some(own) == place(other))
}

pub fn create_folder(path: &Path) -> Result<(), Diagnostic> {
    fs::create_dir_all(path).map_err(|error| failure("create", path, error))
}

pub fn is_executable(path: &Path) -> bool {
    #[cfg(unix)]
    return fs::metadata(path).is_ok_and(|metadata| metadata.permissions().mode() & 0o111 != 0);
    #[cfg(not(unix))]
    return path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("exe"));
}

#[cfg_attr(not(unix), allow(unused_variables))]
pub fn make_executable(path: &Path) -> Result<(), Diagnostic> {
    #[cfg(unix)]
    fs::set_permissions(path, fs::Permissions::from_mode(0o700)).map_err(|error| failure("change", path, error))?;
    Ok(())
}

/// Writes a private file in `folder`, under a name that no file there has.
pub fn create_unique(folder: &Path, prefix: &str, suffix: &str, bytes: &[u8]) -> Result<PathBuf, Diagnostic> {
    create_folder(folder)?;
    let create = || {
        let mut file = tempfile::Builder::new().prefix(prefix).suffix(suffix).tempfile_in(folder)?;
        file.write_all(bytes)?;
        Ok(file.keep()?.1)
    };
    create().map_err(|error| failure("write to", folder, error))
}

/// Deletes a file that is no longer needed. If that fails, it does no harm by staying.
pub fn discard(path: &Path) {
    let _ = fs::remove_file(path);
}

/// A write that has been prepared, and is abandoned if it is dropped.
struct Staged<'a> {
    path: &'a Path,
    bytes: &'a [u8],
    /// The new file and the place that it takes. A device or pipe has none: renaming over it would destroy it.
    replacement: Option<(TempPath, PathBuf)>,
}

impl<'a> Staged<'a> {
    fn new(path: &'a Path, bytes: &'a [u8]) -> Result<Self, Diagnostic> {
        let replacement = prepare_replacement(path, bytes).map_err(|error| failure("write", path, error))?;
        Ok(Staged { path, bytes, replacement })
    }

    fn commit(self) -> Result<(), Diagnostic> {
        let written = match self.replacement {
            Some((file, target)) => fs::rename(file, target),
            None => fs::write(self.path, self.bytes),
        };
        written.map_err(|error| failure("write", self.path, error))
    }
}

fn prepare_replacement(path: &Path, bytes: &[u8]) -> io::Result<Option<(TempPath, PathBuf)>> {
    let permissions = match fs::metadata(path) {
        Ok(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(old) if !old.is_file() => return Ok(None),
        Ok(old) if old.permissions().readonly() => return Err(io::Error::other("the file is read-only")),
        Ok(old) => Some(old.permissions()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    if cfg!(windows) && permissions.is_some() {
        // Windows cannot replace a file that a program such as Excel has open. That must be known before any is replaced.
        File::options().write(true).open(path)?;
    }
    let target = follow_links(path);
    // A rename cannot cross file systems. `create_new` gives ordinary permissions, where tempfile's own are private.
    let mut file = tempfile::Builder::new().make_in(directory_of(&target), |path| File::create_new(path))?;
    if let Some(permissions) = permissions {
        file.as_file().set_permissions(permissions)?;
    }
    file.as_file_mut().write_all(bytes)?;
    Ok(Some((file.into_temp_path(), target)))
}

/// Where a chain of symbolic links ends. Unlike `canonicalize`, it does not need a file to be there yet.
pub fn follow_links(path: &Path) -> PathBuf {
    const LONGEST_CHAIN: usize = 64;
    let next = |link: &PathBuf| Some(directory_of(link).join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(LONGEST_CHAIN).last().unwrap_or_default()
}

fn directory_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_all_or_nothing() {
        let directory = tempfile::tempdir().unwrap();
        let [good, bad] = ["a", "missing/b"].map(|name| directory.path().join(name));
        assert!(write_all_atomically(&[(&good, b"1"), (&bad, b"1")]).is_err());
        assert_eq!(fs::read_dir(&directory).unwrap().count(), 0);
    }

    #[test]
    #[cfg(unix)]
    fn keeps_links_and_permissions() {
        use std::os::unix::fs::symlink;
        let directory = tempfile::tempdir().unwrap();
        let [link, file] = ["link", "file"].map(|name| directory.path().join(name));
        symlink("file", &link).unwrap();
        write_all_atomically(&[(&link, b"old")]).unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o750)).unwrap();
        write_all_atomically(&[(&link, b"new")]).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&file).unwrap(), "new");
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o750);
    }
}
