//! Built files. Each names the inputs and the version that made it, and is rebuilt unless both match.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::files::Files;
use super::mapped;
use super::writing::draft;
use crate::Name;
use crate::diagnostic::{Diagnostic, Origin};

const MARK: &[u8; 8] = b"sayso\0\0\x01";
const HEADER: usize = 32;
/// Smaller files are quicker to hash than to keep track of.
const STAMPED_FROM: u64 = 256 << 10;
/// A file can change twice within one tick of its clock, which may count whole seconds.
const COARSE_TICK: Duration = Duration::from_secs(2);
const FINE_TICK: Duration = Duration::from_millis(100);

/// Stands for some inputs, and for this version of sayso.
pub fn key(inputs: impl Hash) -> u64 {
    let mut hasher = Xxh3::new();
    (env!("SAYSO_FINGERPRINT"), inputs).hash(&mut hasher);
    hasher.finish()
}

/// A checked value, and then bytes that check themselves and are read in place.
pub fn seal(key: u64, value: &impl Serialize) -> Vec<u8> {
    let mut bytes = postcard::to_extend(value, vec![0; HEADER]).expect("built values have known lengths");
    let numbers = [key, (bytes.len() - HEADER) as u64, xxh3_64(&bytes[HEADER..])];
    bytes[..HEADER].copy_from_slice(&[&MARK[..], numbers.map(u64::to_le_bytes).as_flattened()].concat());
    bytes
}

/// Also tells where the bytes after the value start.
pub fn unseal<T: DeserializeOwned>(key: u64, bytes: &[u8]) -> Result<(T, usize), &'static str> {
    let body = checked(key, bytes)?;
    Ok((postcard::from_bytes(body).map_err(|_| "it is damaged")?, HEADER + body.len()))
}

fn checked(key: u64, bytes: &[u8]) -> Result<&[u8], &'static str> {
    let header = bytes.get(..HEADER).filter(|header| header.starts_with(MARK)).ok_or("it was not written by sayso")?;
    let [written, length, checksum] = [1, 2, 3].map(|field| u64::from_le_bytes(header.as_chunks().0[field]));
    if written != key {
        return Err("it was written by another version of sayso");
    }
    bytes[HEADER..].get(..length as usize).filter(|body| xxh3_64(body) == checksum).ok_or("it is damaged")
}

/// A file's size, and when it last changed.
type Stamp = (u64, SystemTime);

fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = path.metadata().ok()?;
    // Copying and unpacking can keep the time of modification, but not this one.
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        SystemTime::UNIX_EPOCH + Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec() as u32)
    };
    #[cfg(not(unix))]
    let changed = metadata.modified().ok()?;
    Some((metadata.len(), changed))
}

fn is_settled(changed: SystemTime) -> bool {
    let is_fine = changed.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|time| time.subsec_nanos() != 0);
    changed.elapsed().is_ok_and(|age| age > if is_fine { FINE_TICK } else { COARSE_TICK })
}

#[derive(Clone, Debug)]
pub struct Store {
    folder: Option<PathBuf>,
    /// Unsaved edits build nothing that is worth keeping.
    pub writes: bool,
    /// The files that keys were made from, as they were then.
    inputs: Vec<(PathBuf, Option<Stamp>)>,
    failure: Arc<OnceLock<Diagnostic>>,
}

impl Store {
    pub fn new(files: &Files, failure: Arc<OnceLock<Diagnostic>>) -> Self {
        let cache = || {
            std::env::var_os("XDG_CACHE_HOME")
                .filter(|path| !path.is_empty())
                .map(PathBuf::from)
                .or_else(|| Some(std::env::home_dir()?.join(".cache")))
        };
        Self {
            folder: files.root().map(|root| root.join(".sayso")).or_else(|| Some(cache()?.join("sayso/demo"))),
            writes: !files.has_overlays(),
            inputs: Vec::new(),
            failure,
        }
    }

    pub fn get<T: DeserializeOwned>(&self, name: &str, key: u64) -> Option<(T, Bytes)> {
        let file = std::fs::File::open(self.folder.as_ref()?.join(name)).ok()?;
        // SAFETY: built files are replaced by renaming, never changed in place.
        let map = unsafe { memmap2::Mmap::map(&file) }.ok()?;
        let body = checked(key, &map).ok()?;
        let (value, rest) = (mapped::decode(&map, body).ok()?, HEADER + body.len());
        Some((value, Bytes::from_owner(map).slice(rest..)))
    }

    /// A project that cannot be written to still works; it only builds again next time.
    pub fn put(&self, name: &str, key: u64, value: &impl Serialize, rest: &[u8]) {
        let Some(folder) = self.folder.as_ref().filter(|_| self.writes && self.are_inputs_unchanged()) else { return };
        let write = |path: PathBuf, parts: &[&[u8]]| draft(&path, parts).and_then(|file| Ok(file.persist(path)?));
        if !folder.join(".gitignore").exists() {
            write(folder.join(".gitignore"), &[b"*\n"]).ok();
        }
        if let Err(error) = write(folder.join(name), &[&seal(key, value), rest]) {
            let message = format!("cannot write it, so each run builds again: {error}");
            self.failure.set(Diagnostic::warning(Origin::file(folder.display().to_string()), message)).ok();
        }
    }

    /// What is built from a file that changed after it was hashed must not be kept under that hash.
    fn are_inputs_unchanged(&self) -> bool {
        self.inputs.iter().all(|(path, then)| stamp(path) == *then)
    }

    /// Says that no input will be read again, so that later changes do not matter.
    pub fn finish_reading(&mut self) {
        self.writes &= self.are_inputs_unchanged();
        self.inputs.clear();
    }

    /// The hash of each file's bytes. A large one is read again only when its size or time has changed.
    pub fn hashes(&mut self, files: &Files, names: impl Iterator<Item = Name>) -> BTreeMap<Name, u64> {
        type Stamps = BTreeMap<Name, (Stamp, u64)>;
        let known: Stamps = self.get("stamps", key(())).map(|(stamps, _)| stamps).unwrap_or_default();
        let mut stamps = Stamps::new();
        let hashes = names.map(|name| {
            let path = files.path(&name);
            let stamp = path.as_deref().and_then(stamp);
            self.inputs.extend(path.map(|path| (path, stamp)));
            let stamp = stamp.filter(|(size, time)| *size >= STAMPED_FROM && is_settled(*time));
            let remembered = known.get(&name).filter(|(old, _)| Some(*old) == stamp).map(|(_, hash)| *hash);
            let hash = remembered.unwrap_or_else(|| files.bytes(&name).map_or(0, |bytes| xxh3_64(&bytes)));
            stamps.extend(stamp.map(|stamp| (name.clone(), (stamp, hash))));
            (name, hash)
        });
        let hashes = hashes.collect();
        if stamps != known {
            self.put("stamps", key(()), &stamps, &[]);
        }
        hashes
    }
}
