# Filled in with the first source of this folder.
