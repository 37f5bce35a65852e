"""What a person's sign-in leaves behind: keeping it, handing it over, and telling when it has expired."""
