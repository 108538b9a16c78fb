"""A kind of model: two languages' word vectors in one space, and lexicons carried across it."""
