"""The pages that teams and visitors see, and what every page is built on."""
