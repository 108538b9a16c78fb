"""A kind of model: two languages' word vectors in one space, and lexicons translated through it."""
