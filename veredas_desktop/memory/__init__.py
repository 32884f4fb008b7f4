"""Long-term notes: who may write them, and which ones a prompt may hold."""
