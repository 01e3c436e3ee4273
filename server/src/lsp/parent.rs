//! Notices a client that has died while another process keeps our input open.

/// Waits until the process `id` is gone. One that cannot be seen now lives in another container or on another
/// machine, so it never ends for us.
#[cfg(unix)]
pub async fn end_of(id: Option<i32>) {
    use rustix::process::{Pid, test_kill_process};

    let parent = id.filter(|&id| id > 0).and_then(Pid::from_raw);
    let Some(parent) = parent.filter(|&parent| test_kill_process(parent).is_ok()) else {
        return std::future::pending().await;
    };
    while test_kill_process(parent).is_ok() {
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    }
}

#[cfg(not(unix))]
pub async fn end_of(_: Option<i32>) {
    std::future::pending().await
}
