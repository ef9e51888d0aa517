"""What a stage can show. Each has a module in web/boards that paints it."""
