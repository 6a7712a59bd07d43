use super::*;

fn shell(script: &str, input: &[u8], timeout: Duration) -> Output {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    run(command, input, timeout, &Cancel::default()).unwrap()
}

#[test]
fn more_than_a_pipe_holds_goes_in_and_comes_out() {
    let input = vec![b'x'; 1 << 20];
    let output = shell("cat; echo done >&2; exit 7", &input, TIMEOUT);
    assert!(output.stdout == input);
    assert_eq!((output.status.unwrap().code(), &output.stderr[..]), (Some(7), "done\n"));
    assert!(shell("true", &input, TIMEOUT).status.unwrap().success());
}

#[test]
fn endless_output_is_cut_off() {
    assert_eq!(shell("cat /dev/zero", b"", TIMEOUT).status, Err(Killed::TooMuchOutput));
    let output = shell("echo first >&2; yes >&2", b"", TIMEOUT);
    assert_eq!(output.status, Err(Killed::TooMuchOutput));
    assert!(output.stderr.starts_with("first\n") && output.stderr.len() <= 3 * KEPT_MESSAGES);
}

#[test]
fn long_messages_keep_both_ends() {
    let output = shell("(echo first; yes | head -c 8000000; echo last) >&2", b"", TIMEOUT);
    assert!(output.status.unwrap().success());
    assert!(output.stderr.starts_with("first\n") && output.stderr.ends_with("last\n"));
}

#[test]
fn a_tool_that_hangs_is_killed_even_with_its_pipes_closed() {
    let timeout = Duration::from_millis(50);
    for script in ["sleep 1000; true", "exec >&- 2>&-; sleep 1000", "kill -s STOP $$"] {
        assert_eq!(shell(script, b"", timeout).status, Err(Killed::TimedOut(timeout)));
    }
}

#[test]
fn a_child_left_in_the_background_does_not_hold_up_the_result() {
    let output = shell("sleep 1000 & echo result", b"", TIMEOUT);
    assert!(output.status.unwrap().success());
    assert_eq!(output.stdout, b"result\n");
}

#[test]
fn nothing_starts_once_work_is_cancelled() {
    let cancel = Cancel { deadline: Some(Instant::now()), ..Cancel::default() };
    let output = run(Command::new("no such tool"), b"", TIMEOUT, &cancel).unwrap();
    assert_eq!(output.status, Err(Killed::Cancelled));
}
