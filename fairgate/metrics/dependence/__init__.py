"""How much the score depends on an intersection of attributes, over the whole book."""
