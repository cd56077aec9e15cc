"""From search exports to included studies."""
