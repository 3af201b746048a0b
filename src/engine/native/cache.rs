//! Compiled libraries that are kept between runs.
//!
//! An entry is one file, named by its key: a checksum, and then the library. It appears whole, by a rename, and is read
//! whole before it is used, so processes need no lock. Its modification time is that of its last use.

use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use sha2::{Digest, Sha256};

const CAPACITY: u64 = 128 << 20;
/// Only files that end so are ever deleted, since the user may choose a folder that holds others.
const SUFFIX: &str = ".irlang-code";

pub type Hash = [u8; 32];

pub struct Cache {
    folder: PathBuf,
    /// The most bytes in all entries together.
    capacity: u64,
}

impl Cache {
    /// `None` if the cache is turned off, or its folder is unusable.
    pub fn of_user() -> Option<Cache> {
        // The crate's own tests must really compile, and leave nothing behind.
        if cfg!(test) {
            return None;
        }
        let folder = match std::env::var_os("IRLANG_CACHE") {
            Some(setting) if setting == "off" => return None,
            Some(setting) if !setting.is_empty() => PathBuf::from(setting),
            _ => dirs::cache_dir()?.join("irlang").join("native"),
        };
        Cache::open(folder, CAPACITY)
    }

    fn open(folder: PathBuf, capacity: u64) -> Option<Cache> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&folder).ok()?;
        let cache = Cache { folder, capacity };
        cache.is_private(&cache.folder.metadata().ok()?).then_some(cache)
    }

    /// The library that was put under this key, if it is still there and intact.
    pub fn get(&self, key: &Hash) -> Option<Vec<u8>> {
        let path = self.path(key);
        // Opening a pipe would wait for ever.
        if !path.symlink_metadata().ok()?.is_file() {
            return None;
        }
        // Windows sets the time only of a file that is open for writing.
        let file = File::options().read(true).write(cfg!(windows)).open(path).ok()?;
        // The open file is asked, since its name may by now be another's.
        if !self.is_private(&file.metadata().ok()?) {
            return None;
        }
        let mut entry = Vec::new();
        (&file).take(self.capacity).read_to_end(&mut entry).ok()?;
        let (recorded, library) = entry.split_first_chunk()?;
        if *recorded != checksum(key, library) {
            return None;
        }
        _ = file.set_modified(SystemTime::now());
        Some(library.to_vec())
    }

    pub fn put(&self, key: &Hash, library: &[u8]) -> io::Result<()> {
        let entry = [&checksum(key, library), library].concat();
        let room = self.capacity.checked_sub(entry.len() as u64).ok_or(io::ErrorKind::FileTooLarge)?;
        self.shrink_to(room)?;
        // Only its owner can use a temporary file. With the suffix, one that a crash leaves is evicted in its turn.
        let mut file = tempfile::Builder::new().suffix(SUFFIX).tempfile_in(&self.folder)?;
        file.write_all(&entry)?;
        file.persist(self.path(key))?;
        Ok(())
    }

    /// Deletes the least recently used entries, until the rest take at most so many bytes.
    fn shrink_to(&self, bytes: u64) -> io::Result<()> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(&self.folder)?.flatten() {
            if entry.file_name().to_string_lossy().ends_with(SUFFIX)
                && let Ok(file) = entry.metadata()
            {
                entries.push((file.modified()?, file.len(), entry.path()));
            }
        }
        entries.sort();
        let mut kept: u64 = 0;
        for (_, size, path) in entries.into_iter().rev() {
            kept = kept.saturating_add(size);
            if kept > bytes {
                // Another process may have deleted it first.
                _ = fs::remove_file(path);
            }
        }
        Ok(())
    }

    fn path(&self, key: &Hash) -> PathBuf {
        self.folder.join(key.map(|byte| format!("{byte:02x}")).concat() + SUFFIX)
    }

    /// Whether this user owns the folder or the entry, and no other can write to it.
    #[cfg(unix)]
    fn is_private(&self, file: &Metadata) -> bool {
        use std::os::unix::fs::MetadataExt;
        file.uid() == rustix::process::geteuid().as_raw() && file.mode() & 0o022 == 0
    }

    /// Rust cannot read Windows' access lists, so only the folder that Windows itself keeps private is trusted.
    #[cfg(not(unix))]
    fn is_private(&self, _: &Metadata) -> bool {
        let own = dirs::cache_dir().and_then(|own| own.canonicalize().ok());
        own.zip(self.folder.canonicalize().ok()).is_some_and(|(own, folder)| folder.starts_with(own))
    }
}

/// It covers the key too, so that an entry under another's name counts as damaged.
fn checksum(key: &Hash, library: &[u8]) -> Hash {
    Sha256::new().chain_update(key).chain_update(library).finalize().into()
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::PermissionsExt;
    use std::time::Duration;

    use super::*;

    const LIBRARY: &[u8] = &[7; 68];

    /// It has room for three entries of `LIBRARY`.
    fn small_cache() -> (tempfile::TempDir, Cache) {
        let home = tempfile::tempdir().unwrap();
        let cache = Cache::open(home.path().join("cache"), 300).unwrap();
        (home, cache)
    }

    #[test]
    fn the_least_recently_used_entry_goes_first() {
        let (_home, cache) = small_cache();
        fs::write(cache.folder.join("notes.txt"), [0; 1000]).unwrap();
        for number in 0..3 {
            cache.put(&[number; 32], LIBRARY).unwrap();
            let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(number.into());
            File::open(cache.path(&[number; 32])).unwrap().set_modified(long_ago).unwrap();
        }
        assert_eq!(cache.get(&[0; 32]).unwrap(), LIBRARY);
        cache.put(&[3; 32], LIBRARY).unwrap();
        assert!(cache.put(&[4; 32], &[0; 300]).is_err());
        assert_eq!([0, 1, 2, 3, 4].map(|number| cache.get(&[number; 32]).is_some()), [true, false, true, true, false]);
        assert!(cache.folder.join("notes.txt").exists());
    }

    #[test]
    fn any_damage_is_a_miss() {
        let ((_home, cache), key) = (small_cache(), [1; 32]);
        cache.put(&key, LIBRARY).unwrap();
        let entry = fs::read(cache.path(&key)).unwrap();
        for at in 0..entry.len() {
            let mut flipped = entry.clone();
            flipped[at] ^= 1;
            for damaged in [&flipped, &entry[..at]] {
                fs::write(cache.path(&key), damaged).unwrap();
                assert_eq!(cache.get(&key), None);
            }
        }
        cache.put(&key, LIBRARY).unwrap();
        assert!(cache.get(&key).is_some());
        fs::rename(cache.path(&key), cache.path(&[2; 32])).unwrap();
        assert_eq!(cache.get(&[2; 32]), None);
    }

    #[test]
    fn what_others_could_have_written_is_not_used() {
        let ((_home, cache), key) = (small_cache(), [1; 32]);
        cache.put(&key, LIBRARY).unwrap();
        for path in [&cache.folder, &cache.path(&key)] {
            let is_hit = || Cache::open(cache.folder.clone(), 300).and_then(|cache| cache.get(&key)).is_some();
            let private = path.metadata().unwrap().permissions();
            assert!(private.mode() & 0o077 == 0 && is_hit());
            for bit in [0o020, 0o002] {
                fs::set_permissions(path, PermissionsExt::from_mode(private.mode() | bit)).unwrap();
                assert!(!is_hit());
            }
            fs::set_permissions(path, private).unwrap();
            // Only root can give a file away.
            if rustix::process::geteuid().is_root() && std::os::unix::fs::chown(path, Some(1), None).is_ok() {
                assert!(!is_hit());
                std::os::unix::fs::chown(path, Some(0), None).unwrap();
            }
        }
    }

    #[test]
    fn a_hit_is_whole_while_others_write_and_evict() {
        let (_home, cache) = small_cache();
        let churn = || {
            let mut hits = 0;
            for number in (0..5).cycle().take(200) {
                _ = cache.put(&[number; 32], &[number; 68]);
                if let Some(library) = cache.get(&[number; 32]) {
                    assert_eq!(library, [number; 68]);
                    hits += 1;
                }
            }
            assert!(hits > 0);
        };
        std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(churn)));
    }
}
