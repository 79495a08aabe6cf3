//! Working within the limits that `ulimit` sets.

/// glibc reserves 64 MiB for each heap, so its heaps take a quarter of a cap at most.
#[cfg(target_env = "gnu")]
const CAP_A_HEAP: libc::rlim_t = 256 << 20;

pub fn adapt() {
    // A file over the size limit then gives an error, as a full disk does, instead of killing the process.
    // SAFETY: ignoring a signal installs no handler.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    #[cfg(target_env = "gnu")]
    share_heaps();
}

/// With a heap for each thread, a many-core machine would use up a memory cap before doing any work.
#[cfg(target_env = "gnu")]
fn share_heaps() {
    let mut cap = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: `cap` outlives the call, and no other thread has started yet.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_AS, &mut cap) == 0 && cap.rlim_cur != libc::RLIM_INFINITY {
            libc::mallopt(libc::M_ARENA_MAX, (cap.rlim_cur / CAP_A_HEAP).clamp(1, 1024) as libc::c_int);
        }
    }
}
