//! Runs the binary with less than it would like, the same way for root as for any other user.
#![cfg(target_os = "linux")]

use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::{Resource, Rlimit, setrlimit};

use crate::harness::{Ran, Sandbox};

/// From linux/capability.h. It is what lets root write in a read-only folder.
const CAP_DAC_OVERRIDE: libc::c_ulong = 1;

impl Sandbox {
    /// Runs a command that must obey permissions and stay within `limits`.
    pub fn run_confined(&self, args: &[&str], input: &str, limits: &[(Resource, u64)]) -> Ran {
        Ran::confined(self.command(args), input, limits)
    }
}

impl Ran {
    /// Runs `command` to its end, as [`Sandbox::run_confined`] does.
    pub fn confined(mut command: Command, input: &str, limits: &[(Resource, u64)]) -> Self {
        let limits = limits.to_vec();
        let confine = move || {
            // SAFETY: both take plain numbers. The first is refused to an ordinary user, who lacks the right anyway.
            unsafe {
                libc::prctl(libc::PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0);
                // A write past the size limit then fails, as on a full disk, and does not kill.
                libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
            }
            let set = |&(resource, most)| {
                setrlimit(
                    resource,
                    Rlimit {
                        current: Some(most),
                        maximum: Some(most),
                    },
                )
            };
            Ok(limits.iter().try_for_each(set)?)
        };
        // SAFETY: between fork and exec it makes system calls and nothing else.
        unsafe { command.pre_exec(confine) };
        // Each thread's stack counts as data, so the caps must not depend on the number of cores.
        command.env("RAYON_NUM_THREADS", "2");
        Self::of(command, input)
    }
}
