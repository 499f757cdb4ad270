// These addresses exist only in the node's network namespace, which has no route out.

export const SERVICE_RANGE = '10.96.0.0/16';
export const DNS_ADDRESS = '10.96.0.10';
export const POD_RANGE = '10.88.0.0/24';
/** The node's own address on the bridge of its pods. */
export const NODE_ADDRESS = '10.88.0.1';
export const BRIDGE = 'cni0';
