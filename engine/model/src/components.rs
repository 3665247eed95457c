//! Strongly connected components, without recursion.

/// Numbers the component of each node of a graph, so that an edge never leads to a higher number.
pub fn components(edges: &[impl AsRef<[u32]>]) -> Vec<u32> {
    const UNSET: u32 = u32::MAX;
    let (mut order, mut lowest, mut component) =
        (vec![UNSET; edges.len()], vec![UNSET; edges.len()], vec![UNSET; edges.len()]);
    let (mut unfinished, mut visited, mut finished) = (Vec::new(), 0, 0);
    let mut path: Vec<(usize, usize)> = Vec::new();
    for start in 0..edges.len() {
        if order[start] == UNSET {
            path.push((start, 0));
        }
        while let Some((node, edge)) = path.pop() {
            if edge == 0 {
                (order[node], lowest[node]) = (visited, visited);
                visited += 1;
                unfinished.push(node);
            }
            if let Some(&next) = edges[node].as_ref().get(edge) {
                let next = next as usize;
                path.push((node, edge + 1));
                if order[next] == UNSET {
                    path.push((next, 0));
                } else if component[next] == UNSET {
                    lowest[node] = lowest[node].min(order[next]);
                }
                continue;
            }
            if let Some(&(parent, _)) = path.last() {
                lowest[parent] = lowest[parent].min(lowest[node]);
            }
            if lowest[node] == order[node] {
                while let Some(member) = unfinished.pop() {
                    component[member] = finished;
                    if member == node {
                        break;
                    }
                }
                finished += 1;
            }
        }
    }
    component
}

#[cfg(test)]
mod tests {
    use super::components;

    #[test]
    fn loops_share_a_number_and_come_after_what_they_lead_to() {
        let edges: [&[u32]; 6] = [&[1], &[2], &[1, 3], &[4], &[3], &[5]];
        assert_eq!(components(&edges), [2, 1, 1, 0, 0, 3]);
    }

    #[test]
    fn a_long_ring_is_one_component() {
        let edges: Vec<_> = (0..200_000).map(|node| [(node + 1) % 200_000]).collect();
        assert!(components(&edges).iter().all(|component| *component == 0));
    }
}
