use std::{process::ExitCode, thread, time::Duration};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // The allocator returns freed memory only while it is in use, so an idle server would keep its peak.
    thread::spawn(|| {
        loop {
            thread::sleep(Duration::from_secs(10));
            mimalloc::collect(true);
        }
    });
    postern::cli::main()
}
