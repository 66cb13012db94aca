"""Git: the user's checkout, and fixit's own store of trees."""
