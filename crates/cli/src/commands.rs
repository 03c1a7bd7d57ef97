//! Turns each command into one call of the router.

use std::ffi::OsString;

use clap::CommandFactory;
use waypost_router::{
    Aim, Button, Click, Direction, Engine, ErrorCode, Failure, Open, Overlay, Result, Settings,
    SnapshotOptions, Target, Until, Waypost, internal, parse_labels,
};

use crate::action::Acted;
use crate::arguments::{Arguments, Command, Place, ScrollDirection, Style, TargetArguments};
use crate::clipboard::{self, ClipboardCommand};
use crate::output::{self, Output};
use crate::selftest;

/// Calls the builder method `with` on `value` if the option was given.
fn with_option<T, A>(value: T, argument: Option<A>, with: fn(T, A) -> T) -> T {
    match argument {
        Some(argument) => with(value, argument),
        None => value,
    }
}

fn target(arguments: TargetArguments) -> Target {
    let target = with_option(Target::new(), arguments.window, Target::window);
    let target = with_option(target, arguments.app, Target::app);
    let target = with_option(target, arguments.pid, Target::pid);
    let target = with_option(target, arguments.window_id, Target::id);
    let target = with_option(target, arguments.image, Target::image);
    with_option(target, arguments.recording, Target::recording)
}

fn aim(place: Place) -> Aim {
    place
        .at
        .map(Aim::from)
        .or(place.selector.map(Aim::from))
        .unwrap_or("role:window || role:dialog".into())
}

fn overlay(style: Style) -> Result<Overlay> {
    Ok(with_option(
        Overlay::new().labels(parse_labels(&style.label)?),
        style.duration,
        Overlay::duration,
    ))
}

/// Runs the command, prints its reply, and gives the exit status.
pub(crate) async fn run(
    arguments: Arguments,
    interpreter_arguments: &[OsString],
    output: Output,
) -> Result<u8> {
    if let Command::Completions { shell } = arguments.command {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Arguments::command(), "waypost", &mut script);
        return Ok(output::print(&String::from_utf8_lossy(&script)));
    } else if let Command::Clipboard(ClipboardCommand::Keep) = arguments.command {
        return clipboard::keep().await;
    }
    let mut settings = Settings::load()?;
    settings.timeout = arguments.timeout.unwrap_or(settings.timeout);
    settings.patience = arguments.patience.or(settings.patience);
    settings.cdp = arguments.cdp.or(settings.cdp);
    if let Some(via) = arguments.via {
        settings.via = via.0;
        // Typing it on the command line is the user's own consent.
        settings.cloud |= via.0 == Some(Engine::Gemini);
    }
    let timeout = settings.timeout;
    let waypost = Waypost::with_settings(settings.clone()).on(target(arguments.target));
    let waypost = waypost.changes(arguments.changes);
    let asked = match &arguments.command {
        Command::Set { value, .. } | Command::Type { text: value, append: false, .. } => {
            Some(value.clone())
        }
        _ => None,
    };
    let reply = match arguments.command {
        Command::Completions { .. } => return Ok(0),
        Command::Doctor { test_window: true, .. } => return selftest::show_test_window(),
        Command::Doctor { self_test, prompt, .. } => {
            if prompt {
                selftest::prompt().await;
            }
            let mut diagnosis = waypost.doctor().await?;
            if self_test {
                let steps = selftest::run(&waypost, timeout, interpreter_arguments).await;
                diagnosis.ready &= steps.iter().all(|step| step.ok);
                diagnosis.checks.extend(steps);
            }
            return Ok(output.show(&diagnosis).max(u8::from(!diagnosis.ready)));
        }
        Command::Run(arguments) => return crate::run::run(arguments, &waypost, output).await,
        Command::Bench(arguments) => return crate::bench::run(arguments, settings, output).await,
        Command::Mcp(arguments) => return crate::mcp::run(arguments, waypost).await,
        Command::Web(command) => return crate::web::run(command, &waypost, output).await,
        Command::Clipboard(command) => return clipboard::run(command, &waypost, output).await,
        Command::Windows => return Ok(output.show(&waypost.windows().await?)),
        Command::Classify => return Ok(output.show(&waypost.classify().await?)),
        Command::Snapshot { selector, interactive, annotate, save, include } => {
            let options = SnapshotOptions::new().interactive(interactive);
            let options = with_option(options, selector, SnapshotOptions::within);
            let options = include.into_iter().fold(options, SnapshotOptions::include);
            let options = with_option(
                with_option(options, annotate, SnapshotOptions::annotate),
                save,
                SnapshotOptions::save,
            );
            return Ok(output.show(&waypost.snapshot(options).await?));
        }
        Command::Screenshot { path } => {
            let screenshot = waypost.screenshot().await?;
            screenshot.save(path)?;
            return Ok(output.show(&screenshot));
        }
        Command::Models { command } => {
            return Ok(output.show(&crate::models::run(&waypost, command).await?));
        }
        Command::Read { selector, ask: Some(question), earlier, .. } => {
            let reply = waypost.ask(&selector, &question, earlier.as_deref()).await?;
            return Ok(output.show(&output::Text(reply)));
        }
        Command::Read { selector, table: true, .. } => {
            return Ok(output.show_text(output::Text(waypost.read_table(&selector).await?)));
        }
        Command::Read { selector, .. } => {
            return Ok(output.show_text(output::Text(waypost.read(&selector).await?)));
        }
        Command::Find { selector, all: true } => waypost.find_all(&selector).await,
        Command::Find { selector, all: false } => waypost.find(&selector).await,
        Command::Click { place, right, middle, double } => {
            let button = if right {
                Button::Right
            } else if middle {
                Button::Middle
            } else {
                Button::Left
            };
            waypost.click(Click::new(aim(place)).button(button).count(1 + u8::from(double))).await
        }
        Command::Overlay { hide: true, .. } => waypost.hide_overlay().await,
        Command::Overlay { style, .. } => {
            let status = output.show(&waypost.show_overlay(overlay(style)?).await?);
            internal::until_hidden(&waypost).await;
            return Ok(status);
        }
        Command::Highlight { selector, style } => {
            let reply = waypost.highlight(&selector, overlay(style)?).await?;
            let status = output.show(&Acted { reply, asked });
            internal::until_hidden(&waypost).await;
            return Ok(status);
        }
        Command::Select { selector } => waypost.select(&selector).await,
        Command::Invoke { selector } => waypost.invoke(&selector).await,
        Command::Hover(place) => waypost.hover(aim(place)).await,
        Command::Type { selector, text, append: true } => {
            waypost.append_text(&selector, &text).await
        }
        Command::Type { selector, text, append: false } => {
            waypost.type_text(&selector, &text).await
        }
        Command::Paste { selector, text } => waypost.paste(&selector, &text).await,
        Command::Set { selector, value } => waypost.set(&selector, &value).await,
        Command::Press { keys } => waypost.press(&keys.join(" ")).await,
        Command::Scroll { direction, selector, at, amount, until } => {
            let direction = match direction {
                ScrollDirection::Up => Direction::Up,
                ScrollDirection::Down => Direction::Down,
                ScrollDirection::Left => Direction::Left,
                ScrollDirection::Right => Direction::Right,
            };
            let place = aim(Place { selector, at });
            match until {
                Some(until) => waypost.scroll_until(place, direction, &until, amount).await,
                None => waypost.scroll(place, direction, amount.unwrap_or(3)).await,
            }
        }
        Command::Drag { selectors, from, to } => {
            let mut selectors = selectors.into_iter().map(Aim::from);
            let mut end = |point: Option<_>| point.map(Aim::Point).or_else(|| selectors.next());
            match (end(from), end(to), selectors.next()) {
                (Some(from), Some(to), None) => waypost.drag(from, to).await,
                _ => Err(Failure::new(
                    ErrorCode::InvalidInput,
                    "a drag has two ends: give two selectors, or --from or --to in place of one",
                )),
            }
        }
        Command::Wait { selector, enabled, gone } => {
            let until = if gone {
                Until::Gone
            } else if enabled {
                Until::Enabled
            } else {
                Until::Present
            };
            waypost.wait(&selector, until).await
        }
        Command::Open { program, arguments, cdp } => {
            waypost.open(with_option(Open::new(program).args(arguments), cdp, Open::cdp)).await
        }
    };
    Ok(output.show(&Acted { reply: reply?, asked }))
}
