myelin_layer(budget INTERFACE)
