//! Starts the X server, the buses and the window manager of a private desktop, and ends them again.

use std::ffi::{OsStr, OsString};
use std::io::{IsTerminal, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use tokio::signal::unix::{SignalKind, signal};
use waypost_core::{Deadline, Error};
use waypost_router::{Result, Settings, Waypost, internal};

use super::{Accessibility, RunArguments};

const POLL: Duration = Duration::from_millis(20);
/// How long each part gets to start, and all of them to end.
const STARTING: Duration = Duration::from_secs(60);
const ENDING: Duration = Duration::from_secs(5);
/// Where distributions keep it.
const BUS_LAUNCHERS: [&str; 4] = [
    "/usr/libexec/at-spi-bus-launcher",
    "/usr/lib/at-spi-bus-launcher",
    "/usr/lib/at-spi2-core/at-spi-bus-launcher",
    "/usr/libexec/at-spi2/at-spi-bus-launcher",
];
/// What would lead an app back to the user's own desktop or settings.
const REMOVED: [&str; 12] = [
    "AT_SPI_BUS_ADDRESS",
    "GDK_BACKEND",
    "GTK_A11Y",
    "NO_AT_BRIDGE",
    "QT_QPA_PLATFORM",
    "SESSION_MANAGER",
    "WAYLAND_DISPLAY",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_CURRENT_DESKTOP",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
];
/// There is no GPU, settings service or portal here.
const FIXED: [(&str, &str); 6] = [
    ("GIO_USE_VFS", "local"),
    ("GSETTINGS_BACKEND", "memory"),
    ("GSK_RENDERER", "cairo"),
    ("GTK_USE_PORTAL", "0"),
    ("WAYPOST_PRIVATE_DESKTOP", "1"),
    ("XDG_SESSION_TYPE", "x11"),
];
/// With no folders of services, the bus starts nothing by itself.
const BUS_CONFIG: &str = r#"<busconfig><type>session</type><listen>unix:runtime=yes</listen>
<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>"#;

fn failed(doing: &str) -> impl Fn(std::io::Error) -> Error {
    move |error| Error::failed(format!("cannot {doing} for the private desktop: {error}"))
}

/// An Xauthority file with one new secret, for any display, so that no other user can connect.
fn authority() -> std::io::Result<Vec<u8>> {
    const ANY_FAMILY: [u8; 2] = [0xff; 2];
    let mut secret = [0; 16];
    getrandom::fill(&mut secret).map_err(std::io::Error::other)?;
    let fields: [&[u8]; 4] = [b"", b"", b"MIT-MAGIC-COOKIE-1", &secret];
    let counted = fields.map(|field| [&(field.len() as u16).to_be_bytes(), field].concat());
    Ok([&ANY_FAMILY[..], &counted.concat()].concat())
}

/// Xvfb writes no lock file for a display that it has chosen itself, and a Wayland compositor that
/// starts later would then take that display's socket away.
fn lock_display(number: &str, server: u32) -> Option<tempfile::TempPath> {
    let (mut file, path) =
        (tempfile::NamedTempFile::new_in("/tmp").ok()?, format!("/tmp/.X{number}-lock"));
    writeln!(file, "{server:10}").ok()?;
    file.as_file().set_permissions(std::fs::Permissions::from_mode(0o444)).ok()?;
    file.persist(&path).ok()?;
    tempfile::TempPath::try_from_path(path).ok()
}

struct Desktop {
    folder: tempfile::TempDir,
    variables: Vec<(&'static str, OsString)>,
    /// Each leads a process group, so that its children end with it.
    parts: Vec<Child>,
    /// The display's lock file, which goes after the parts.
    lock: Option<tempfile::TempPath>,
}

impl Drop for Desktop {
    fn drop(&mut self) {
        let signal_all = |parts: &[Child], signal| {
            parts
                .iter()
                .rev()
                .for_each(|part| _ = kill_process_group(Pid::from_child(part), signal));
        };
        signal_all(&self.parts, Signal::TERM);
        signal_all(&self.parts, Signal::CONT);
        let deadline = Deadline::after(ENDING);
        while !self.parts.is_empty() && !deadline.expired() {
            self.parts.retain_mut(|part| matches!(part.try_wait(), Ok(None)));
            std::thread::sleep(POLL / 4);
        }
        signal_all(&self.parts, Signal::KILL);
    }
}

impl Desktop {
    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        REMOVED.iter().for_each(|name| _ = command.env_remove(name));
        command.envs(FIXED).envs(self.variables.iter().map(|(name, value)| (name, value)));
        command
    }

    /// Starts a part, whose standard output goes to the file `out`, and waits until it `is_ready`.
    async fn start(
        &mut self,
        mut command: Command,
        package: &str,
        is_ready: impl Fn(&Self) -> bool,
    ) -> Result<()> {
        let (program, log) = (command.get_program().display().to_string(), self.path("log"));
        let open = |path: &Path| std::fs::File::create(path).map_err(failed("make a file"));
        command
            .stdin(Stdio::null())
            .stdout(open(&self.path("out"))?)
            .stderr(open(&log)?)
            .process_group(0);
        self.parts.push(command.spawn().map_err(|error| {
            Error::unavailable(format!(
                "a private desktop needs {program}, from the package {package}: {error}"
            ))
        })?);
        let deadline = Deadline::after(STARTING);
        while !is_ready(self) {
            if self.parts.last_mut().is_some_and(|part| !matches!(part.try_wait(), Ok(None))) {
                let said = std::fs::read_to_string(log).unwrap_or_default();
                return Err(Error::failed(format!("{program} has ended: {}", said.trim())).into());
            }
            deadline.check(&format!("waiting for {program}"))?;
            tokio::time::sleep(POLL).await;
        }
        Ok(())
    }

    fn new(home: Option<&Path>) -> std::io::Result<Self> {
        let private = std::fs::Permissions::from_mode(0o700);
        let folder = tempfile::Builder::new().prefix("waypost-").permissions(private).tempdir()?;
        let mut desktop = Self { folder, variables: Vec::new(), parts: Vec::new(), lock: None };
        let (runtime, authority_file) = (desktop.path("run"), desktop.path("authority"));
        let home = home.map_or(Ok(desktop.path("home")), std::path::absolute)?;
        for folder in [&home, &runtime] {
            std::fs::DirBuilder::new().mode(0o700).recursive(true).create(folder)?;
        }
        std::fs::File::create(&authority_file)?.write_all(&authority()?)?;
        std::fs::write(desktop.path("bus.xml"), BUS_CONFIG)?;
        let stop_files = internal::stop_files(&Waypost::with_settings(Settings::default()));
        desktop.variables = vec![
            ("HOME", home.into()),
            ("XAUTHORITY", authority_file.into()),
            ("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}/bus", runtime.display()).into()),
            ("XDG_RUNTIME_DIR", runtime.into()),
            (
                internal::OUTER_STOP_FILES,
                std::env::join_paths(stop_files).map_err(std::io::Error::other)?,
            ),
        ];
        Ok(desktop)
    }

    fn switch_accessibility(&self, on: bool) -> bool {
        let mut command = self.command("dbus-send");
        command.args(["--session", "--print-reply", "--dest=org.a11y.Bus", "/org/a11y/bus"]);
        command.args([
            "org.freedesktop.DBus.Properties.Set",
            "string:org.a11y.Status",
            "string:IsEnabled",
        ]);
        command
            .arg(format!("variant:boolean:{on}"))
            .output()
            .is_ok_and(|done| done.status.success())
    }

    async fn start_all(&mut self, arguments: &RunArguments) -> Result<()> {
        let (mut server, screen) =
            (self.command("Xvfb"), format!("{}x{}x24", arguments.size.x, arguments.size.y));
        server.args([
            "-displayfd",
            "1",
            "-screen",
            "0",
            &screen,
            "-dpi",
            "96",
            "-nolisten",
            "tcp",
            "-noreset",
        ]);
        server.arg("-auth").arg(self.path("authority"));
        let printed = |it: &Self| std::fs::read_to_string(it.path("out")).unwrap_or_default();
        self.start(server, "xvfb", |it| printed(it).ends_with('\n')).await?;
        let number = printed(self).trim().to_owned();
        self.lock = self.parts.last().and_then(|server| lock_display(&number, server.id()));
        self.variables.push(("DISPLAY", format!(":{number}").into()));

        let mut bus = self.command("dbus-daemon");
        bus.arg("--nofork").arg("--config-file").arg(self.path("bus.xml"));
        self.start(bus, "dbus", |it| it.path("run/bus").exists()).await?;
        if arguments.accessibility != Accessibility::Absent {
            let found = BUS_LAUNCHERS.into_iter().find(|path| Path::new(path).exists());
            let mut launcher = self.command(found.unwrap_or(BUS_LAUNCHERS[0]));
            launcher.arg("--launch-immediately");
            let is_on = arguments.accessibility == Accessibility::On;
            self.start(launcher, "at-spi2-core", |it| it.switch_accessibility(is_on)).await?;
        }
        let mut manager = self.command("openbox");
        manager.args(["--startup", "echo started"]);
        self.start(manager, "openbox", |it| printed(it).contains("started")).await
    }
}

pub(super) async fn run(arguments: RunArguments) -> Result<u8> {
    // From here on, no signal ends this process before it has ended the desktop.
    let listen = |kind| signal(kind).map_err(failed("listen for signals"));
    let (mut interrupt, mut terminate) =
        (listen(SignalKind::interrupt())?, listen(SignalKind::terminate())?);
    let (mut hangup, _quit) = (listen(SignalKind::hangup())?, listen(SignalKind::quit())?);
    let mut desktop = Desktop::new(arguments.home.as_deref()).map_err(failed("make a folder"))?;
    desktop.start_all(&arguments).await?;

    let Some((program, rest)) = arguments.command.split_first() else { return Ok(0) };
    let mut command = desktop.command(program);
    // Only a command in the terminal's own process group can read from it. It then gets Ctrl+C itself.
    let is_interactive = std::io::stdin().is_terminal();
    if !is_interactive {
        command.process_group(0);
    }
    let child = command.args(rest).spawn();
    let child =
        child.map_err(|error| Error::invalid(format!("cannot start {program:?}: {error}")))?;
    let pid = Pid::from_child(&child);
    desktop.parts.push(child);
    loop {
        if let Some(Ok(Some(status))) = desktop.parts.last_mut().map(Child::try_wait) {
            return Ok(
                status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8
            );
        }
        tokio::select! {
            () = tokio::time::sleep(POLL) => continue,
            _ = interrupt.recv(), if !is_interactive => {}
            _ = terminate.recv() => {}
            _ = hangup.recv() => {}
        }
        let _ = kill_process(pid, Signal::TERM);
        return Ok(crate::output::INTERRUPTED);
    }
}
