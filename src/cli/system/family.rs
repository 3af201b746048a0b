//! A child process together with those that it starts: what they use, and how to end them all.

use std::io;
use std::process::{Child, Command};
use std::time::Duration;

#[cfg(target_os = "linux")]
use super::census::Census;

/// What a family has used so far. Only Linux tells, and elsewhere this is all zeros.
#[derive(Default)]
pub struct Usage {
    pub processor_time: Duration,
    pub bytes: u64,
    /// Whether some member is running, or waiting for a core or a disk.
    pub wants_to_run: bool,
}

/// Dropping a family ends all its members.
pub struct Family {
    pub child: Child,
    #[cfg(target_os = "linux")]
    census: Census,
    #[cfg(unix)]
    _leader: GroupLeader,
    /// Windows ends the members of a job when its last handle is closed, even if that is because irlang is killed.
    #[cfg(windows)]
    _job: win32job::Job,
}

impl Family {
    pub fn start(command: &mut Command) -> io::Result<Family> {
        #[cfg(unix)]
        let leader = GroupLeader::over(command)?;
        #[cfg(target_os = "linux")]
        let census = Census::before(command, leader.0.id());
        let child = spawn(command)?;
        Ok(Family {
            #[cfg(target_os = "linux")]
            census,
            #[cfg(unix)]
            _leader: leader,
            #[cfg(windows)]
            _job: job_of(&child).map_err(io::Error::other)?,
            child,
        })
    }

    pub fn usage(&self) -> Usage {
        #[cfg(target_os = "linux")]
        return self.census.usage();
        #[cfg(not(target_os = "linux"))]
        return Usage::default();
    }
}

/// A program that has just been copied is busy for as long as a child that another thread is starting holds it open.
fn spawn(command: &mut Command) -> io::Result<Child> {
    for _ in 0..100 {
        match command.spawn() {
            Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy => {
                std::thread::sleep(Duration::from_millis(10))
            }
            result => return result,
        }
    }
    command.spawn()
}

/// The processes that the child starts from now on join its job.
#[cfg(windows)]
fn job_of(child: &Child) -> Result<win32job::Job, win32job::JobError> {
    use std::os::windows::io::AsRawHandle;

    let job = win32job::Job::create_with_limit_info(win32job::ExtendedLimitInfo::new().limit_kill_on_job_close())?;
    // A child that has already ended cannot join, and need not.
    let _ = job.assign_process(child.as_raw_handle() as isize);
    Ok(job)
}

impl Drop for Family {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        #[cfg(target_os = "linux")]
        self.census.end_all();
    }
}

/// The leader of a new process group, which it kills when its input closes. That happens even if irlang is killed.
#[cfg(unix)]
struct GroupLeader(Child);

#[cfg(unix)]
impl GroupLeader {
    fn over(command: &mut Command) -> io::Result<GroupLeader> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "read line; kill -s KILL 0"]).process_group(0);
        let guard = GroupLeader(shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?);
        command.process_group(guard.0.id() as i32);
        Ok(guard)
    }
}

#[cfg(unix)]
impl Drop for GroupLeader {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.0.wait();
    }
}
