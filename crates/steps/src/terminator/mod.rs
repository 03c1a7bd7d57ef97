//! Translates Terminator's calls and workflow files into Waypost's own, before anything checks them.
//!
//! A call becomes one step, or several. What only affects presentation is dropped, and what has no
//! meaning here is refused by name. Waypost's own calls and files pass through unchanged.

mod call;
mod workflow;

pub use call::Call;
pub(crate) use workflow::{step, workflow};

/// The fields that only affect what Terminator shows or replies, or how it gets a window ready.
const PRESENTATION: &[&str] = &[
    "bring_to_front",
    "browser_dom_max_elements",
    "color",
    "enable_window_management",
    "execution_id",
    "expected_ui_changes",
    "font_bold",
    "font_color",
    "font_size",
    "font_style",
    "highlight_before_action",
    "highlight_id",
    "include_detailed_attributes",
    "include_detailed_results",
    "include_element_info",
    "include_logs",
    "include_monitor_screenshots",
    "include_tree",
    "include_tree_after_action",
    "include_window_screenshot",
    "max_dimension",
    "maximize_target",
    "minimize_always_on_top",
    "overlay_display_mode",
    "restore_cursor",
    "show_overlay",
    "skip_preflight_check",
    "text_position",
    "trace_id",
    "tree_max_depth",
    "tree_output_format",
    "try_click_before",
    "try_focus_before",
    "ui_diff_before_after",
    "ui_diff_include_full_trees_in_response",
    "verbosity",
    "verify_action",
    "workflow_id",
];

fn no_meaning(field: &str, advice: &str) -> crate::schema::FieldError {
    crate::schema::FieldError::new(
        field,
        format!("this part of Terminator has no meaning here; {advice}"),
    )
}
