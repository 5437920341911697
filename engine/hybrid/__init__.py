"""The default method: several parts, a blend for stars and a learned ranker for picks."""
