local Step = bt.task("Step", { near = false })
function Step:ReceiveTick(agent) agent.bb.near = self.near end
