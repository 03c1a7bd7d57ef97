//! On Windows a name is an executable or a script on the path, whatever the shell can open (a
//! registered program, a document, an address), or else an app in the Start menu.
#![allow(unsafe_code)]

use waypost_core::{Error, ErrorCode, Result, text};
use windows::Win32::System::Com::{
    COINIT_APARTMENTTHREADED, COINIT_DISABLE_OLE1DDE, CoInitializeEx, CoTaskMemFree, CoUninitialize,
};
use windows::Win32::UI::Shell::{
    BHID_EnumItems, FOLDERID_AppsFolder, IEnumShellItems, IShellItem, KF_FLAG_DEFAULT,
    SEE_MASK_FLAG_NO_UI, SEE_MASK_NOASYNC, SHELLEXECUTEINFOW, SHGetKnownFolderItem, SIGDN,
    SIGDN_NORMALDISPLAY, SIGDN_PARENTRELATIVEPARSING, ShellExecuteExW,
};
use windows::core::{HSTRING, PCWSTR};

use super::{Started, execute, stem, unknown};
use crate::windows::command_line;

const SW_SHOWNORMAL: i32 = 1;

fn shell_open(target: &str, arguments: &[String]) -> windows::core::Result<()> {
    let (target, arguments) = (HSTRING::from(target), HSTRING::from(command_line::join(arguments)));
    let mut request = SHELLEXECUTEINFOW {
        cbSize: size_of::<SHELLEXECUTEINFOW>() as u32,
        fMask: SEE_MASK_FLAG_NO_UI | SEE_MASK_NOASYNC,
        lpFile: PCWSTR(target.as_ptr()),
        lpParameters: if arguments.is_empty() {
            PCWSTR::null()
        } else {
            PCWSTR(arguments.as_ptr())
        },
        nShow: SW_SHOWNORMAL,
        ..Default::default()
    };
    // SAFETY: the request states its size, and its strings outlive the call.
    unsafe { ShellExecuteExW(&raw mut request) }
}

fn name_of(item: &IShellItem, kind: SIGDN) -> Option<String> {
    // SAFETY: the item is live, and the name is the caller's to free.
    unsafe {
        let name = item.GetDisplayName(kind).ok()?;
        let text = String::from_utf16_lossy(name.as_wide());
        CoTaskMemFree(Some(name.0.cast_const().cast()));
        Some(text)
    }
}

/// The ids of the apps that Start lists as `name`.
fn apps_called(name: &str) -> windows::core::Result<Vec<String>> {
    let (mut ids, name) = (Vec::new(), text::fold(name));
    // SAFETY: plain calls on live objects.
    unsafe {
        let folder: IShellItem = SHGetKnownFolderItem(&FOLDERID_AppsFolder, KF_FLAG_DEFAULT, None)?;
        let apps: IEnumShellItems = folder.BindToHandler(None, &BHID_EnumItems)?;
        loop {
            let mut next = [None];
            apps.Next(&mut next, None)?;
            let [Some(app)] = next else { return Ok(ids) };
            if name_of(&app, SIGDN_NORMALDISPLAY).is_some_and(|it| text::fold(&it) == name) {
                ids.extend(name_of(&app, SIGDN_PARENTRELATIVEPARSING));
            }
        }
    }
}

fn by_shell(program: &str, arguments: &[String]) -> Result<Started> {
    let started = |may_be_running| Started { child: None, name: stem(program), may_be_running };
    let Err(refusal) = shell_open(program, arguments) else { return Ok(started(false)) };
    let cannot = |error| Error::invalid(format!("cannot start {program:?}: {error}"));
    let place = |id: &String| format!(r"shell:AppsFolder\{id}");
    match &apps_called(program).unwrap_or_default()[..] {
        [] if std::path::Path::new(program).exists() => Err(cannot(refusal)),
        [] => Err(unknown(program)),
        [id] => shell_open(&place(id), arguments)
            .map(|()| started(arguments.is_empty()))
            .map_err(cannot),
        ids => {
            let all = ids.iter().map(place).collect::<Vec<_>>().join(", ");
            let why = format!("several apps are called {program:?}; open one of {all}");
            Err(Error::new(ErrorCode::Ambiguous, why))
        }
    }
}

pub(super) fn start(program: &str, arguments: &[String]) -> Result<Started> {
    // The standard library quotes a script's arguments safely, and the shell would not.
    for name in [program.into(), format!("{program}.cmd"), format!("{program}.bat")] {
        let is_script = [".cmd", ".bat"].iter().any(|it| name.to_lowercase().ends_with(it));
        let path = std::env::var_os("PATH").unwrap_or_default();
        let is_there =
            || std::env::split_paths(&path).chain(["".into()]).any(|it| it.join(&name).is_file());
        match (!is_script || is_there()).then(|| execute(&name, arguments)) {
            Some(Ok(started)) => return Ok(started),
            Some(Err(error)) if is_script => return Err(error),
            _ => {}
        }
    }
    // The shell wants an apartment of its own, so it gets a thread.
    let in_apartment = || {
        // SAFETY: COM is set up and ended on this thread, and no object outlives that.
        unsafe {
            let joined = CoInitializeEx(None, COINIT_APARTMENTTHREADED | COINIT_DISABLE_OLE1DDE);
            let started = by_shell(program, arguments);
            if joined.is_ok() {
                CoUninitialize();
            }
            started
        }
    };
    let ended = std::thread::scope(|scope| scope.spawn(in_apartment).join());
    ended.unwrap_or_else(|_| Err(Error::failed("the Windows shell failed")))
}
