"""What the lexical metrics share: tokenisers, n-gram counts, edit counts and word alignment."""
