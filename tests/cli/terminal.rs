//! A terminal for commands that ask questions only in one.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::process::{Child, Command};
use std::ptr::{null, null_mut};

/// A command in a terminal of its own.
pub struct Terminal {
    pub child: Child,
    screen: File,
}

impl Terminal {
    pub fn run(mut command: Command) -> Self {
        let (mut ours, mut theirs) = (0, 0);
        // SAFETY: both pointers are to live numbers, which then are descriptors that nothing else owns.
        let [screen, theirs] = unsafe {
            assert_eq!(
                libc::openpty(&mut ours, &mut theirs, null_mut(), null(), null()),
                0
            );
            [ours, theirs].map(|descriptor| File::from_raw_fd(descriptor))
        };
        let stream = || theirs.try_clone().unwrap();
        command.stdin(stream()).stdout(stream()).stderr(stream());
        let child = command.spawn().unwrap();
        Self { child, screen }
    }

    pub fn type_line(&mut self, line: &str) {
        writeln!(self.screen, "{line}").unwrap();
    }

    /// Waits until typing is no longer shown, since the terminal drops what came before that.
    pub fn type_secret(&mut self, secret: &str) {
        notegraph_indexer::testing::eventually(|| !self.shows_typing());
        self.type_line(secret);
    }

    fn shows_typing(&self) -> bool {
        // SAFETY: zeroes are a valid `termios`, and the descriptor is open.
        unsafe {
            let mut settings: libc::termios = std::mem::zeroed();
            assert_eq!(libc::tcgetattr(self.screen.as_raw_fd(), &mut settings), 0);
            settings.c_lflag & libc::ECHO != 0
        }
    }

    /// What is printed, up to `end`.
    pub fn read_to(&mut self, end: &str) -> String {
        let mut printed = Vec::new();
        while !printed.ends_with(end.as_bytes()) {
            let mut byte = [0];
            let read = self.screen.read_exact(&mut byte);
            assert!(read.is_ok(), "{}", String::from_utf8_lossy(&printed));
            printed.extend(byte);
        }
        String::from_utf8(printed).unwrap()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
