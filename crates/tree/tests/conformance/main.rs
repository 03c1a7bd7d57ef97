//! One suite that every tree backend passes. Every fixture is synthetic: made for these tests, not
//! recorded from an app.
//!
//! UI Automation and AX run through their seams, over a model of an app. AT-SPI runs against live
//! GTK and Chromium windows; those tests are ignored unless `scripts/checks/conformance` runs them.
#![allow(clippy::unwrap_used, clippy::panic, clippy::expect_used)]

#[cfg(target_os = "linux")]
mod atspi;
mod ax;
mod cases;
mod model;
mod seams;
mod uia;

/// Declares each case as a test of one stage.
#[macro_export]
macro_rules! suite {
    ($stage:ty $(, #[$attribute:meta])?) => {
        $crate::suite!(@each $stage, [$(#[$attribute])?],
            a_form_has_roles_names_and_states
            a_password_is_never_read
            a_second_window_is_read_once
            a_cycle_ends
            a_handle_holds_from_another_process
            a_stale_node_is_refused
            a_hung_app_is_unresponsive
            denial_comes_with_a_remedy
            a_sleeping_page_is_woken
            group_soup_stays_soup
            a_canvas_is_one_leaf
            an_action_reaches_the_app_once
            an_ignored_action_is_not_echoed
        );
    };
    (@each $stage:ty, $attributes:tt, $($case:ident)*) => {
        $($crate::suite!(@one $stage, $attributes, $case);)*
    };
    (@one $stage:ty, [$($attribute:tt)*], $case:ident) => {
        #[tokio::test]
        $($attribute)*
        async fn $case() {
            $crate::cases::$case::<$stage>().await;
        }
    };
}
