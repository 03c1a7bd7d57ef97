//! Calls that are about the machine rather than an element: health, models and page scripts.

pub(crate) mod doctor;
pub(crate) mod models;
pub(crate) mod web;
