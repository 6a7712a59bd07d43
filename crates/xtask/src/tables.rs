pub(crate) fn run(_check: bool) -> anyhow::Result<()> {
    anyhow::bail!("this task is not written")
}
