myelin_layer(gate INTERFACE)
