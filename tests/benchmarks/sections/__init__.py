"""One benchmark a file. Its docstring is its title, and run(bench) measures and prints."""
