"""The labels that lie in a source: YOLO, COCO and mask images."""
