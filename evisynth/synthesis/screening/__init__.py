"""Search exports, duplicates, screening decisions and the PRISMA flow."""
