"""Running commands, and following the ones that go on."""
