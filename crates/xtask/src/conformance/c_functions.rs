pub(super) fn run() -> anyhow::Result<()> {
    anyhow::bail!("this suite is not written")
}
