return { gate = bt.vec(1, 2) }
