//! Writing files so that a kill or a full disk never leaves half of one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use tempfile::NamedTempFile;

const DRAFT_PREFIX: &str = ".sayso-draft-";
/// A draft that nobody has written to for this long was left by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);

/// Writes a file whole or not at all, through any link, and keeps its permissions.
pub fn replace_file(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    let old = path.as_ref().metadata().ok();
    // Renaming would put a file in the place of a pipe or a device.
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fs::write(path, bytes);
    }
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    let path = path.as_ref().canonicalize().or_else(|_| std::path::absolute(path))?;
    let file = draft(&path, &[bytes.as_ref()])?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

/// Writes new files, all or none, and overwrites nothing. A failure comes with the file that had it.
///
/// If some are there already with these very contents, an interrupted run wrote them, and this one adds the rest.
#[cfg(feature = "cli")]
pub(crate) fn create_files<P: AsRef<Path>>(files: &[(P, impl AsRef<[u8]>)]) -> Result<(), (&Path, io::Error)> {
    let files = files.iter().map(|(path, bytes)| (path.as_ref(), bytes.as_ref()));
    let (present, missing): (Vec<_>, Vec<_>) = files.partition(|(path, _)| path.symlink_metadata().is_ok());
    let is_taken =
        |(path, bytes): &&(&Path, &[u8])| missing.is_empty() || !fs::read(path).is_ok_and(|old| old == *bytes);
    if let Some((path, _)) = present.iter().find(is_taken) {
        return Err((path, io::ErrorKind::AlreadyExists.into()));
    }
    let prepare = |path, bytes| {
        let file = draft(path, &[bytes])?;
        file.as_file().sync_all().map(|()| file.into_temp_path())
    };
    let drafts = missing.iter().map(|&(path, bytes)| prepare(path, bytes).map_err(|error| (path, error)));
    for (index, draft) in drafts.collect::<Result<Vec<_>, _>>()?.into_iter().enumerate() {
        if let Err(failure) = draft.persist_noclobber(missing[index].0) {
            missing[..index].iter().for_each(|(written, _)| drop(fs::remove_file(written)));
            return Err((missing[index].0, failure.error));
        }
    }
    Ok(())
}

/// A hidden file in the folder of `path`, ready to be renamed into place.
pub(super) fn draft(path: &Path, parts: &[&[u8]]) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    remove_abandoned_drafts(folder);
    // Created as any other file is, so that a shared folder stays readable to all.
    let mut file = tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder, |path| File::create_new(path))?;
    parts.iter().try_for_each(|part| file.as_file_mut().write_all(part))?;
    Ok(file)
}

fn remove_abandoned_drafts(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX) && age() > Some(ABANDONED_AFTER) {
            fs::remove_file(entry.path()).ok();
        }
    }
}
