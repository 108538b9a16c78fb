"""What the tests of several modules share, by subject. `conftest` has what nearly all of them need."""
