//! A process's name, and whether its integrity level keeps this process's input out.
#![allow(unsafe_code)]

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::Path;
use std::ptr::null_mut;

use windows_sys::Win32::Foundation::{ERROR_ACCESS_DENIED, GetLastError, HANDLE};
use windows_sys::Win32::Security::{
    GetSidSubAuthority, GetSidSubAuthorityCount, GetTokenInformation, TOKEN_MANDATORY_LABEL,
    TOKEN_QUERY, TokenIntegrityLevel, TokenUIAccess,
};
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, OpenProcess, OpenProcessToken, PROCESS_QUERY_LIMITED_INFORMATION,
    QueryFullProcessImageNameW,
};

/// `SECURITY_MANDATORY_HIGH_RID`, the level of an app that runs as administrator.
const HIGH: u32 = 0x3000;

fn open(pid: u32) -> Option<OwnedHandle> {
    // SAFETY: a handle that is not null is ours to close.
    unsafe {
        let handle = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, pid);
        (!handle.is_null()).then(|| OwnedHandle::from_raw_handle(handle))
    }
}

/// The executable's name, without `.exe`.
pub(super) fn name(pid: u32) -> Option<String> {
    let (process, mut path) = (open(pid)?, [0; 1024]);
    let mut length = path.len() as u32;
    // SAFETY: the length is the buffer's.
    let found = unsafe {
        QueryFullProcessImageNameW(process.as_raw_handle(), 0, path.as_mut_ptr(), &raw mut length)
    };
    let path = String::from_utf16_lossy(path.get(..length as usize).filter(|_| found != 0)?);
    Some(Path::new(&path).file_stem()?.to_string_lossy().into())
}

/// The integrity level of a process, and whether it has `uiAccess`.
fn rights(process: HANDLE) -> Option<(u32, bool)> {
    // SAFETY: each buffer is as large as stated, and the label's SID lies within its buffer.
    unsafe {
        let mut token = null_mut();
        if OpenProcessToken(process, TOKEN_QUERY, &raw mut token) == 0 {
            // The token of an app that runs as another user, an administrator, is closed to us.
            return (GetLastError() == ERROR_ACCESS_DENIED).then_some((HIGH, false));
        }
        let _owned = OwnedHandle::from_raw_handle(token);
        let (mut label, mut ui_access, mut size) = ([0_u64; 16], 0_u32, 0);
        GetTokenInformation(token, TokenUIAccess, (&raw mut ui_access).cast(), 4, &raw mut size);
        if GetTokenInformation(
            token,
            TokenIntegrityLevel,
            label.as_mut_ptr().cast(),
            128,
            &raw mut size,
        ) == 0
        {
            return None;
        }
        let sid = (*label.as_ptr().cast::<TOKEN_MANDATORY_LABEL>()).Label.Sid;
        let last = (*GetSidSubAuthorityCount(sid)).checked_sub(1)?;
        Some((*GetSidSubAuthority(sid, last.into()), ui_access != 0))
    }
}

/// Whether Windows would silently drop this process's input to `pid`.
pub(super) fn outranks_us(pid: u32) -> bool {
    // SAFETY: it takes no arguments, and its result needs no closing.
    let Some((ours, false)) = rights(unsafe { GetCurrentProcess() }) else { return false };
    let theirs = match open(pid) {
        Some(process) => rights(process.as_raw_handle()).map(|rights| rights.0),
        // SAFETY: it takes no arguments.
        None => (unsafe { GetLastError() } == ERROR_ACCESS_DENIED).then_some(HIGH),
    };
    theirs.is_some_and(|theirs| theirs > ours)
}
