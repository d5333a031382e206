"""The local web page of `nmareport open`. It shows what the layers below it find, and has no rule of its own."""
