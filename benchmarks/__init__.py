"""Time exactmdp against its peers: python -m benchmarks"""
