//! Times fresh readings of a window's tree, for `benchmarks/suite/tree_speed.py`.
//!
//! For each line on stdin it reads the window whose title is its argument, and prints the
//! milliseconds taken and the number of elements.

use std::time::{Duration, Instant};

use waypost_core::{Deadline, Hints, Scope};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let title = std::env::args().nth(1).ok_or("give a part of the window's title")?;
    let (desktop, tree) = (waypost_desktop::system()?, waypost_tree::system());
    for _ in std::io::stdin().lines() {
        let began = Instant::now();
        let window = desktop.windows()?.into_iter().find(|window| window.title.contains(&title));
        let scope = Scope::of(window.ok_or("no such window")?);
        let reading =
            tree.read(&scope, &Hints::default(), Deadline::after(Duration::from_secs(60))).await?;
        println!("{} {}", began.elapsed().as_secs_f64() * 1000.0, reading.elements.len());
    }
    Ok(())
}
