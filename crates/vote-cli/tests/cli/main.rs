//! The real `vote` program, run as people and scripts run it.

mod find;
mod index;
mod output;
mod sandbox;
