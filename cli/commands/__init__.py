"""Each module here has an `app` with its commands. They import the engine only when called,
so that `crowdproof --help` is quick."""
