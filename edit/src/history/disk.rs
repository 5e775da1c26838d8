//! The few things that are done to files in the vault, each of them atomic.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use notegraph_vault::disk::rename;
use notegraph_vault::file::{is_absent, locate};

/// The outermost folder of the vault that is on the same mount as `path`. No rename leaves a mount.
pub(super) fn top_of_mount(root: &Path, path: &str) -> PathBuf {
    let (mut top, mut mount) = (root.to_owned(), mount_of(root));
    for folder in
        notegraph_vault::path::ancestors(path).filter_map(|folder| locate(root, folder).ok())
    {
        if let Some(inner) = mount_of(&folder).filter(|&inner| Some(inner) != mount) {
            (top, mount) = (folder, Some(inner));
        }
    }
    top
}

/// The device, and on Linux the mount too, since one disk can be mounted in many places.
#[cfg(all(unix, not(test)))]
fn mount_of(folder: &Path) -> Option<(u64, u64)> {
    let device = std::os::unix::fs::MetadataExt::dev(&folder.metadata().ok()?);
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, StatxFlags, statx};
        if let Ok(found) = statx(CWD, folder, AtFlags::empty(), StatxFlags::MNT_ID) {
            return Some((device, found.stx_mnt_id));
        }
    }
    Some((device, 0))
}

/// Here a disk is mounted through a link, and links are never followed.
#[cfg(not(any(unix, test)))]
fn mount_of(_: &Path) -> Option<(u64, u64)> {
    None
}

#[cfg(test)]
use super::faults::mount_of;

/// A file's bytes; `None` if nothing is there.
pub(super) fn content(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match notegraph_vault::file::read_regular(path, notegraph_vault::limits::ATTACHMENT_BYTES) {
        Ok((bytes, _)) => Ok(Some(bytes)),
        Err(error) if is_absent(&error) => Ok(None),
        Err(error) => Err(error),
    }
}

/// Writes a new file, with the permissions and other marks of the one it is to replace.
pub(super) fn stage(path: &Path, bytes: &[u8], replaces: Option<&Path>) -> io::Result<File> {
    let mut file = File::create_new(path)?;
    file.write_all(bytes)?;
    if let Some((old, metadata)) = replaces.and_then(|old| Some((old, old.metadata().ok()?))) {
        inherit(&file, old, &metadata);
        // Some disks, such as FAT, have no permissions to set.
        if file.metadata()?.permissions() != metadata.permissions() {
            file.set_permissions(metadata.permissions())?;
        }
    }
    Ok(file)
}

/// Makes a file in the vault durable.
pub(super) fn flush_file(file: &File) -> io::Result<()> {
    match file.sync_all() {
        // A network drive refuses the full flush that is asked for on macOS.
        #[cfg(target_os = "macos")]
        Err(error) if error.raw_os_error() == Some(rustix::io::Errno::NOTSUP.raw_os_error()) => {
            Ok(rustix::fs::fsync(file)?)
        }
        result => result,
    }
}

/// Whether to flush the whole disk once, in place of waiting for each of this many files.
pub(super) fn flushes_at_once(files: usize) -> bool {
    cfg!(target_os = "linux") && files > 32
}

/// Makes all that was written to a folder's disk durable, where [`flushes_at_once`] says so.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub(super) fn flush_disk(folder: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    rustix::fs::syncfs(File::open(folder)?)?;
    Ok(())
}

/// Carries over what the system lets us: owner, extended attributes and creation time.
#[cfg_attr(windows, allow(unused_variables))]
fn inherit(file: &File, old: &Path, metadata: &fs::Metadata) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(file, Some(metadata.uid()), None);
        let _ = fchown(file, None, Some(metadata.gid()));
    }
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{XattrFlags, fsetxattr, getxattr, listxattr};
        let mut names = [0u8; 4096];
        let length = listxattr(old, &mut names[..]).unwrap_or(0);
        for name in names[..length]
            .split(|&byte| byte == 0)
            .filter(|name| !name.is_empty())
        {
            let mut value = vec![0u8; 1 << 16];
            if let Ok(length) = getxattr(old, name, &mut value[..]) {
                let _ = fsetxattr(file, name, &value[..length], XattrFlags::empty());
            }
        }
    }
    #[cfg(any(target_os = "macos", windows))]
    if let Ok(created) = metadata.created() {
        #[cfg(target_os = "macos")]
        use std::os::macos::fs::FileTimesExt;
        #[cfg(windows)]
        use std::os::windows::fs::FileTimesExt;
        let _ = file.set_times(fs::FileTimes::new().set_created(created));
    }
}

/// Puts `staged` at `target`, and what was at `target` at `staged`. `target` is never missing.
pub(super) fn swap(staged: &Path, target: &Path) -> io::Result<()> {
    rename_atomically(staged, target, true).unwrap_or_else(|| {
        let displaced = staged.with_extension("displaced");
        fs::hard_link(target, &displaced).or_else(|_| fs::copy(target, &displaced).map(drop))?;
        rename(staged, target)?;
        rename(&displaced, staged)
    })
}

/// Renames a file or folder, unless something is at `to`.
pub(super) fn rename_new(from: &Path, to: &Path) -> io::Result<()> {
    rename_atomically(from, to, false).unwrap_or_else(|| match to.symlink_metadata() {
        Ok(_) => Err(io::ErrorKind::AlreadyExists.into()),
        Err(_) => rename(from, to),
    })
}

/// Whether `to` is another spelling of the file `from`, as it can be on a disk that ignores case.
pub(super) fn is_respelling(from: &Path, to: &Path) -> bool {
    let (Ok(real_from), Ok(real_to)) = (from.canonicalize(), to.canonicalize()) else {
        return false;
    };
    from != to && real_from == real_to && !to.is_symlink()
}

/// Whether its folder lists `path` in just this spelling.
pub(super) fn is_listed(path: &Path) -> io::Result<bool> {
    let mut entries = fs::read_dir(path.parent().unwrap_or(path))?.flatten();
    Ok(entries.any(|entry| Some(&*entry.file_name()) == path.file_name()))
}

/// Exchanges two files, or renames without replacing, in one call. `None` if the disk cannot.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn rename_atomically(from: &Path, to: &Path, exchange: bool) -> Option<io::Result<()>> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    use rustix::io::Errno;
    let flags = if exchange {
        RenameFlags::EXCHANGE
    } else {
        RenameFlags::NOREPLACE
    };
    match renameat_with(CWD, from, CWD, to, flags) {
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => None,
        result => Some(result.map_err(io::Error::from)),
    }
}

#[cfg(windows)]
fn rename_atomically(from: &Path, to: &Path, exchange: bool) -> Option<io::Result<()>> {
    (!exchange).then(|| notegraph_vault::disk::rename_without_replacing(from, to))
}

#[cfg(not(any(target_os = "linux", target_os = "macos", windows)))]
fn rename_atomically(_: &Path, _: &Path, _: bool) -> Option<io::Result<()>> {
    None
}
