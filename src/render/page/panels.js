// The tabs on what the hardware tells of memory and branches, in their order.
import "./panels.memory.js";
import "./panels.sharing.js";
import "./panels.branches.js";
