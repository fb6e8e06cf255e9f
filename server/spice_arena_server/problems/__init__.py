"""Problems: import, generate, build, store and export them."""
