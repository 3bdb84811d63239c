"""What a model's inputs say of protected attributes: proxies, counterfactuals and drivers."""
